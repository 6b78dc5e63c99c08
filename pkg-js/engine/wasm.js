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

/** The exports of `src/js`, compiled at their first use. */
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
 * The JSON value of what a user gave. What JSON would turn into null or drop goes as text, to be refused by name.
 *
 * @param {unknown} given
 * @returns {unknown}
 */
export function toJsonValue(given) {
  const text = JSON.stringify(given, (_, value) => {
    if (typeof value === "number" && !Number.isFinite(value)) return String(value);
    return ["function", "symbol", "bigint"].includes(typeof value) ? `a ${typeof value}` : value;
  });
  return JSON.parse(text);
}
