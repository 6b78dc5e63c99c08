// The engine's inputs and outputs, as docs/protocol.md describes them.
import type { HoldoffEvent, Limit, Outcome } from "../index.js";

export type Failure = "connect" | "timeout" | "reset" | "unknown";

export interface Begin {
  call: number;
  client: number;
  method: string;
  url: string;
  headers: string;
  options: unknown;
  oneShot: boolean;
  listen: boolean;
}

export interface Stored {
  key: string;
  value: string;
  now: number;
}

export type Input =
  | { open: { client: number; options: unknown; context: "process" | "browser" } }
  | { close: { client: number } }
  | { begin: Begin }
  | { requestBody: { call: number; body: string } }
  | { answered: { call: number; status: number; headers: string; redirected: boolean } }
  | { responseBody: { call: number; body: string } }
  | { failed: { call: number; error: Failure; redirected: boolean } }
  | { cancel: { call: number } }
  | { swapped: { exchange: number; swapped: boolean; value: string | null; now: number } }
  | { storeFailed: { exchange: number } }
  | { limits: { stored: Stored[] } }
  | { reset: object };

export interface Send {
  call: number;
  timeoutMs: number | null;
  repeatable: boolean;
}

export interface BodyBounds {
  call: number;
  maxBytes: number;
  maxMs: number;
}

export interface Exchange {
  exchange: number;
  key: string;
  expected: string | null;
  next: string | null;
  ttlMs: number;
}

/** Exactly one of the keys is present. */
export interface Output {
  invalid?: { call?: number; message: string };
  showRequest?: { call: number; maxBytes: number };
  send?: Send;
  showResponse?: BodyBounds;
  hold?: BodyBounds;
  finish?: { call: number; outcome: Outcome; message: string };
  event?: { call: number; event: HoldoffEvent };
  swap?: Exchange;
  limits?: { sharing: boolean; limits: Limit[] };
  blank?: { value: string; ttlMs: number };
}

export interface Step {
  outputs: Output[];
  wakeAt: number | null;
}

/** What a call is told: an output of the engine, or that the engine failed on it or was replaced. */
export interface Order extends Output {
  fault?: { cause: unknown };
  restart?: true;
}
