import { decodeBase64 } from "../platform.js";
import base64 from "../wasm/base64.js";
import { instantiate } from "../wasm/glue.js";

/** @typedef {ReturnType<typeof instantiate>} Bindings */

/** @type {WebAssembly.Module | undefined} */
let compiled;
/** @type {Bindings | undefined} */
let current;

/**
 * Runs Rust's futures. Fake timers replace `queueMicrotask`, which would stall them.
 *
 * @param {() => void} task
 */
function runSoon(task) {
  Promise.resolve().then(task);
}

/** The exports of `src/exports/js`, compiled at their first use. */
export function wasm() {
  compiled ??= new WebAssembly.Module(decodeBase64(base64));
  current ??= instantiate(compiled, runSoon);
  return current;
}

/** A trap leaves its instance's stack and heap half changed, so later work gets a new instance. */
export function retireWasm() {
  current = undefined;
}

/**
 * What a user gave, as JSON. What JSON would drop or turn into null goes as a list, which is refused by name.
 *
 * @param {unknown} given
 */
export function toJson(given) {
  return JSON.stringify(given, (_, value) => {
    if (typeof value === "string") return value.toWellFormed();
    if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
    return ["function", "symbol", "bigint"].includes(typeof value) ? [typeof value] : value;
  });
}
