// Looks at a body, and leaves it whole for its owner.
import { wasm } from "../engine/wasm.js";

/**
 * Some releases of undici cancel the original's body when its clone is collected, so a clone lives as long as it does.
 *
 * @type {WeakMap<object, object[]>}
 */
const clones = new WeakMap();

/**
 * @template {Request | Response} Message
 * @param {Message} message
 */
export function cloneSafely(message) {
  const clone = /** @type {Message} */ (message.clone());
  const kept = [...(clones.get(message) ?? []), clone];
  clones.set(message, kept);
  if (message.body) clones.set(message.body, kept);
  return clone;
}

/**
 * Reads the start of a clone's body, which leaves those bytes in memory for the original.
 *
 * @param {Request | Response} message
 * @param {number} maxBytes
 * @param {boolean} [wantText]
 * @returns {{ text: Promise<string>, stop: () => void }} `stop` settles `text` with what has come.
 */
export function readPrefix(message, maxBytes, wantText = true) {
  const { body } = message;
  if (!body?.getReader || body.locked || message.bodyUsed) return { text: Promise.resolve(""), stop() {} };
  const reader = /** @type {ReadableStream} */ (cloneSafely(message).body).getReader();
  // Not awaited: one branch's cancellation settles only when the other's does.
  const stop = () => void reader.cancel().catch(() => {});
  return { text: wasm().readPrefix(reader, maxBytes, wantText).finally(stop), stop };
}

/** @param {Request | Response | undefined} message */
export function cancelBody(message) {
  /** @type {ReadableStream & { destroy?(): void } | null | undefined} node-fetch has a Node stream here. */
  const body = message?.body;
  body?.cancel?.().catch(() => {});
  body?.destroy?.();
}
