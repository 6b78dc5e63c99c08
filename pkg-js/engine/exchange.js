/** @import { Store } from "../index.js" */
/** @import { Exchange, Input } from "./protocol.js" */

/**
 * Carries out one swap with a shared store.
 *
 * @param {Store} store
 * @param {Exchange} swap
 * @returns {Promise<Input>} What to tell the engine. It never rejects.
 */
export async function exchangeWith(store, { exchange, key, expected, next, ttlMs }) {
  // The store is the user's code, so it must not run inside the step that asked for this.
  await undefined;
  try {
    const { swapped, value, now, tookOver } = await store.swap(key, expected, next, ttlMs);
    // A malformed answer is the store's fault, and must not pass for the engine's.
    if (typeof swapped === "boolean" && typeof (value ?? "") === "string" && Number.isFinite(now)) {
      return (core) => {
        if (tookOver) core.peerLost();
        core.swapped(exchange, swapped, value, now);
      };
    }
  } catch {
    // The error can quote the store's address and password, so only the fact goes on.
  }
  return (core) => core.storeFailed(exchange);
}
