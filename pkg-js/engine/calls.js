/** @import { Call } from "../call.js" */

/**
 * The calls that an engine holds, by id.
 *
 * A `Map` that keeps changing leaves a chain of old tables, and V8 keeps all that they held until a full collection.
 * That would be every response, so each call is in a box that is emptied when it ends.
 */
export class Calls {
  /** @type {Map<number, { call?: Call }>} */
  #boxes = new Map();

  get size() {
    return this.#boxes.size;
  }

  get oldest() {
    return this.#boxes.values().next().value?.call;
  }

  /** @param {Call} call */
  add(call) {
    this.#boxes.set(call.id, { call });
  }

  /** @param {number} id */
  get(id) {
    return this.#boxes.get(id)?.call;
  }

  /** @param {number} id */
  take(id) {
    const box = this.#boxes.get(id);
    if (!box) return undefined;
    const { call } = box;
    box.call = undefined;
    this.#boxes.delete(id);
    return call;
  }

  takeAll() {
    return [...this.#boxes.keys()].map((id) => /** @type {Call} */ (this.take(id)));
  }
}
