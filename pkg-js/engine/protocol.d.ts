// The engine's inputs and outputs, as docs/protocol.md describes them.
import type { HoldoffEvent, Limit, Outcome } from "../index.js";
import type { Bindings } from "./wasm.js";

export type Failure = "connect" | "timeout" | "reset" | "unknown";

export interface Stored {
  key: string;
  value: string;
  now: number;
}

export type Core = InstanceType<Bindings["Engine"]>;

/** Tells the engine what happened, for its next step. */
export type Input = (core: Core) => void;

export interface Send {
  call: number;
  /** Infinity for none. */
  timeoutMs: number;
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

/** What a call is told: an output of the engine, or that the engine failed on it or was replaced. */
export interface Order extends Output {
  fault?: { cause: unknown };
  restart?: true;
}
