/** Why a call waited, was sent again, or ended. */
export type Reason =
  | "ok"
  | "rate_limited"
  | "quota_spent"
  | "server_error"
  | "network_error"
  | "timeout"
  | "rejected"
  | "unsafe_to_repeat"
  | "not_replayable"
  | "unknown_error"
  | "retries_exhausted"
  | "retry_budget"
  | "wait_too_long"
  | "deadline"
  | "outage"
  | "paced"
  | "warming_up"
  | "queue_full"
  | "cancelled"
  | "engine_fault"
  | "store_unavailable"
  | "store_lost"
  | "store_restored"
  | "peer_lost"
  | "clock_skew";

/** The name of a built-in profile, or a profile of your own, as `profiles/profile.schema.json` describes it. */
export type Profile = string | object;

/** What can be set both for a client and for one call. */
export interface CommonOptions {
  /** Retries after faults. Rate-limit refusals have a separate, larger bound. Default: 4, or the profile's. */
  retries?: number | undefined;
  /**
   * The most that a call may wait in all, queue included. 0 never sleeps. Default: 0 in a browser. Elsewhere a call
   * sits out any single wait up to 120 s, and a queue that moves is never cut off.
   */
  maxWaitMs?: number | undefined;
  /** A bound on the whole call, attempts included. Default: none. */
  deadlineMs?: number | undefined;
  /** A bound on one attempt, until the response's headers. Default: none, or the profile's. */
  timeoutMs?: number | undefined;
  /** Names the allowance, where several keys share one or tokens rotate. Default: a hash of the credential. */
  account?: string | undefined;
}

export interface Options extends CommonOptions {
  /** Given, it applies whatever the host. Default: the host's, else the generic rules. */
  profile?: Profile | undefined;
  /** Where knowledge of limits is kept. Default: what `HOLDOFF_STORE` names, else memory, one for the process. */
  store?: Store | MemoryStore | undefined;
  /** A limit that you know, or the part of it that you want to use. Default: learnt from the server. */
  limit?: { requests?: number; perMs?: number; concurrency?: number } | undefined;
  /** Hears of waits, retries and stops, in the context of the call's caller. What it throws affects no call. */
  onEvent?: ((event: HoldoffEvent) => unknown) | undefined;
  /** Sends each attempt. Default: the global `fetch`, looked up at each call. */
  fetch?: ((input: never, init: never) => Promise<unknown>) | typeof fetch | undefined;
}

export interface CallOptions extends CommonOptions {
  /** Whether sending this call twice is harmless. Default: by its method, its idempotency key and the profile. */
  safe?: boolean | undefined;
  /** Names the limit that the call falls under. Default: by its route and the profile. */
  scope?: string | undefined;
  /** What the call uses of each unit, as `{ tokens: 900 }`. Default: learnt. */
  cost?: Record<string, number> | undefined;
  /** Higher goes first, within one process. Default: 0. */
  priority?: number | undefined;
}

type Body = Exclude<RequestInit["body"], undefined> | AsyncIterable<Uint8Array>;

export interface HoldoffInit extends Omit<RequestInit, "body"> {
  /** A stream is sent once. To have one retried, give a function that makes it anew for each attempt. */
  body?: Body | (() => Body | Promise<Body>) | undefined;
  duplex?: "half" | undefined;
  holdoff?: CallOptions | undefined;
}

/** How a call ended. */
export interface Outcome {
  ok: boolean;
  reason: Reason;
  /** Whether the server acted on the call. After `"maybe"`, look up whether a create went through. */
  processed: "yes" | "no" | "maybe";
  attempts: number;
  waitedMs: number;
  /** When to come back, in epoch milliseconds. */
  retryAt: number | null;
  status: number | null;
  /** The API's own error code. */
  code: string | null;
  requestId: string | null;
}

/** Something worth logging. It holds no credential. What does not apply is null. */
export interface HoldoffEvent {
  type: "wait" | "retry" | "stop" | "low" | "backlog" | "store";
  level: "debug" | "info" | "notice" | "warning" | "error";
  message: string;
  reason: Reason | null;
  /** Epoch milliseconds. */
  at: number;
  method: string | null;
  url: string | null;
  attempt: number | null;
  waitMs: number | null;
  retryAt: number | null;
  status: number | null;
  code: string | null;
  requestId: string | null;
  limit: number | null;
  remaining: number | null;
  waiting: number | null;
}

/** What is known of one limit. What is unknown is null. */
export interface Limit {
  origin: string;
  account: string;
  routes: string[];
  name: string;
  unit: string;
  limit: number | null;
  remaining: number | null;
  resetInMs: number | null;
  blockedForMs: number | null;
  source: string;
  inFlight: number;
  waiting: number;
}

export interface Limits {
  /** The name of the store in use. */
  store: string;
  /** Whether this process is sharing through that store now. */
  sharing: boolean;
  limits: Limit[];
}

export interface HoldoffFetch {
  (input: string | URL | Request, init?: HoldoffInit): Promise<Response>;
  /** What is known of each limit, and how many calls wait on it. */
  limits(): Promise<Limits>;
  /** Forgets what the store knows, for all who share it. */
  reset(): Promise<void>;
}

/** A store's answer to `swap`. */
export interface Swap {
  swapped: boolean;
  /** What is stored, if it did not swap. Null if nothing is, or if it swapped. */
  value: string | null;
  /** The store's clock, in epoch milliseconds. */
  now: number;
  /** The store took over a lock that a silent process held. */
  tookOver?: boolean;
}

/** Lets processes share what they know. Values are opaque ASCII text. Failure is a throw. */
export interface Store {
  readonly name: string;
  /** Atomically stores `next`, if `expected` is stored now. A null `expected` means absent; a null `next` only reads. */
  swap(key: string, expected: string | null, next: string | null, ttlMs: number): Swap | Promise<Swap>;
  keys(): Iterable<string> | Promise<Iterable<string>>;
}

export interface MemoryStore {
  readonly name: "memory";
}

type HeaderFields = NonNullable<RequestInit["headers"]>;

export interface ExplainInput {
  request: { method?: string; url: string | URL; headers?: HeaderFields; body?: string };
  response?: { status: number; headers?: HeaderFields; body?: string };
  /** In place of a response. */
  error?: "connect" | "timeout" | "reset";
  /** Epoch milliseconds. Default: the present. */
  now?: number;
  profile?: Profile | undefined;
}

export interface Explanation {
  action: "success" | "retry" | "stop";
  reason: Reason;
  /** The API's own error code. */
  code: string | null;
  /** The wait that the server stated, or implied by a spent limit's reset. It has no jitter. */
  waitMs: number | null;
  /** This and the next two are of the limit that binds first. */
  limit: number | null;
  remaining: number | null;
  resetInMs: number | null;
}

/** Makes a `fetch` that paces and retries. Throws a `TypeError` that names an unknown or out-of-range option. */
export function createFetch(options?: Options): HoldoffFetch;

/** How the call behind a response or an error ended, even if an SDK wrapped it. Undefined if it is not holdoff's. */
export function outcome(responseOrError: unknown): Outcome | undefined;

/** What holdoff makes of a first attempt's answer. It sends nothing and remembers nothing. */
export function explain(input: ExplainInput): Explanation;

/** A store that is private to the clients that you give it to. */
export function memoryStore(): MemoryStore;

/** Ends a call that was never sent. */
export class HoldoffError extends Error {
  constructor(message: string, outcome: Outcome, options?: { cause?: unknown });
  readonly name: "HoldoffError";
  readonly reason: Reason;
  /** When to come back, in epoch milliseconds. */
  readonly retryAt: number | null;
}
