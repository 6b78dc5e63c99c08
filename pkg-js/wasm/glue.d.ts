// Written by scripts/build-wasm. Do not edit.
declare namespace wasm_bindgen {
/* tslint:disable */
/* eslint-disable */

/**
 * One store's engine, and the inputs of its next step.
 */
export class Engine {
  free(): void;
  [Symbol.dispose](): void;
  answered(call: number, status: number, headers: string, redirected: boolean): void;
  begin(call: number, client: number, method: string, url: string, headers: string, options: string | null | undefined, one_shot: boolean, listen: boolean): void;
  cancel(call: number): void;
  close(client: number): void;
  failed(call: number, error: string, redirected: boolean): void;
  limits(): void;
  constructor(shared: boolean, seed?: number | null);
  open(client: number, options: string, in_browser: boolean): void;
  peerLost(): void;
  requestBody(call: number, body: string): void;
  reset(): void;
  responseBody(call: number, body: string): void;
  /**
   * Returns `wakeAt`. Here, as for `timeoutMs`, infinity stands for null.
   */
  step(now: number, wall: number, host: any): number;
  storeFailed(exchange: number): void;
  /**
   * Adds to the list of the next `limits`.
   */
  stored(key: string, value: string, now: number): void;
  swapped(exchange: number, swapped: boolean, value?: string | null, now?: number | null): void;
}

/**
 * Judges one attempt, given as JSON. Bad input is a `TypeError`.
 */
export function explain(input: string): any;

/**
 * The `Hop` that `response` asks for, or undefined if it is no redirect.
 */
export function nextHop(response: Response, method: string): any;

/**
 * Reads until `max_bytes` have come, or the stream ends, fails or is cancelled. Returns them if `want_text`.
 */
export function readPrefix(reader: ReadableStreamDefaultReader, max_bytes: number, want_text: boolean): Promise<string>;

}
declare type InitInput = RequestInfo | URL | Response | BufferSource | WebAssembly.Module;

declare interface InitOutput {
  readonly memory: WebAssembly.Memory;
  readonly __wbg_engine_free: (a: number, b: number) => void;
  readonly engine_answered: (a: number, b: number, c: number, d: number, e: number, f: number) => void;
  readonly engine_begin: (a: number, b: number, c: number, d: number, e: number, f: number, g: number, h: number, i: number, j: number, k: number, l: number, m: number) => void;
  readonly engine_cancel: (a: number, b: number) => void;
  readonly engine_close: (a: number, b: number) => void;
  readonly engine_failed: (a: number, b: number, c: number, d: number, e: number) => void;
  readonly engine_limits: (a: number) => void;
  readonly engine_new: (a: number, b: number, c: number) => number;
  readonly engine_open: (a: number, b: number, c: number, d: number, e: number) => void;
  readonly engine_peerLost: (a: number) => void;
  readonly engine_requestBody: (a: number, b: number, c: number, d: number) => void;
  readonly engine_reset: (a: number) => void;
  readonly engine_responseBody: (a: number, b: number, c: number, d: number) => void;
  readonly engine_step: (a: number, b: number, c: number, d: any) => number;
  readonly engine_storeFailed: (a: number, b: number) => void;
  readonly engine_stored: (a: number, b: number, c: number, d: number, e: number, f: number) => void;
  readonly engine_swapped: (a: number, b: number, c: number, d: number, e: number, f: number, g: number) => void;
  readonly explain: (a: number, b: number) => [number, number, number];
  readonly nextHop: (a: any, b: number, c: number) => [number, number, number];
  readonly readPrefix: (a: any, b: number, c: number) => any;
  readonly w0: (a: number, b: number, c: any, d: any) => void;
  readonly w1: (a: number, b: number, c: any) => [number, number];
  readonly __wbindgen_exn_store: (a: number) => void;
  readonly w45: () => number;
  readonly w47: WebAssembly.Table;
  readonly __wbindgen_malloc: (a: number, b: number) => number;
  readonly __wbindgen_realloc: (a: number, b: number, c: number, d: number) => number;
  readonly __wbindgen_free: (a: number, b: number, c: number) => void;
  readonly w43: (a: number, b: number) => void;
  readonly w44: (a: number) => void;
  readonly __wbindgen_start: () => void;
}

declare type SyncInitInput = BufferSource | WebAssembly.Module;

declare namespace wasm_bindgen {
/**
* Instantiates the given `module`, which can either be bytes or
* a precompiled `WebAssembly.Module`.
*
* @param {{ module: SyncInitInput }} module - Passing `SyncInitInput` directly is deprecated.
*
* @returns {InitOutput}
*/
export function initSync(module: { module: SyncInitInput } | SyncInitInput): InitOutput;
}

/**
* If `module_or_path` is {RequestInfo} or {URL}, makes a request and
* for everything else, calls `WebAssembly.instantiate` directly.
*
* @param {{ module_or_path: InitInput | Promise<InitInput> }} module_or_path - Passing `InitInput` directly is deprecated.
*
* @returns {Promise<InitOutput>}
*/
declare function wasm_bindgen (module_or_path: { module_or_path: InitInput | Promise<InitInput> } | InitInput | Promise<InitInput>): Promise<InitOutput>;

export function instantiate(
    module: WebAssembly.Module,
    queueMicrotask: (task: () => void) => void,
): typeof wasm_bindgen;
