// `fetch.limits()` and `fetch.reset()`.

/** @import { Limits, Store } from "../index.js" */
/** @import { Engine } from "./engine.js" */
/** @import { Output, Stored } from "./protocol.js" */
import { startTimer } from "./clock.js";

/** A client of a store that is down can queue a command for ever. */
const STORE_PATIENCE_MS = 5000;

/**
 * @param {Engine} engine
 * @param {Store} [store] Absent for the memory store.
 * @returns {Promise<Limits>}
 */
export async function readLimits(engine, store) {
  const stored = store && (await withinPatience(readAll(store)).catch(() => undefined));
  const [answer] = engine.ask((core) => {
    for (const { key, value, now } of stored ?? []) core.stored(key, value, now);
    core.limits();
  });
  const { sharing, limits } = /** @type {Required<Output>} */ (answer).limits;
  return { store: store?.name ?? "memory", sharing: sharing && stored !== undefined, limits };
}

/**
 * @param {Engine} engine
 * @param {Store} [store] Absent for the memory store.
 */
export async function forgetLimits(engine, store) {
  const [answer] = engine.ask((core) => core.reset());
  if (!store) return;
  const { blank } = /** @type {Required<Output>} */ (answer);
  const keys = await withinPatience(store.keys());
  await withinPatience(Promise.all(Array.from(keys, (key) => overwrite(store, key, blank))));
}

/**
 * @param {Store} store
 * @returns {Promise<Stored[]>}
 */
async function readAll(store) {
  const reads = Array.from(await store.keys(), async (key) => {
    const { value, now } = await store.swap(key, null, null, 0);
    return typeof value === "string" ? [{ key, value, now }] : [];
  });
  return (await Promise.all(reads)).flat();
}

/**
 * @param {Store} store
 * @param {string} key
 * @param {{ value: string, ttlMs: number }} blank
 */
async function overwrite(store, key, { value, ttlMs }) {
  let last = await store.swap(key, null, value, ttlMs);
  while (!last.swapped) last = await store.swap(key, last.value, value, ttlMs);
}

/**
 * @template T
 * @param {T | Promise<T>} work
 * @returns {Promise<T>}
 */
function withinPatience(work) {
  return new Promise((resolve, reject) => {
    const timer = startTimer(() => reject(new Error("holdoff's store did not answer")), STORE_PATIENCE_MS);
    Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}
