import { builtin } from "../platform.js";

/** @type {WeakMap<AbortSignal, Abort>} */
const relays = new WeakMap();

/**
 * Stands between a caller's signal and all the calls that share it, so that the caller's gets no listener: neither
 * ours, nor those that Node's `fetch` leaves until the next garbage collection.
 */
export class Abort {
  /** @type {Set<() => void>} */
  #followers = new Set();

  /** @param {AbortSignal} source */
  static of(source) {
    const relay = relays.get(source) ?? new Abort(source);
    relays.set(source, relay);
    return relay;
  }

  /** @param {AbortSignal} source */
  constructor(source) {
    // `AbortSignal.any` holds its source weakly, and an `AbortSignal.timeout` that is collected never fires.
    this.source = source;
    // A polyfill's signal cannot be relayed.
    this.signal = source instanceof AbortSignal ? AbortSignal.any([source]) : source;
    if (this.signal === source) return;
    relays.set(this.signal, this);
    builtin?.("node:events").setMaxListeners(Number.MAX_SAFE_INTEGER, this.signal);
  }

  /**
   * @param {() => void} follower Runs on abort.
   * @returns {() => void} Stops following.
   */
  follow(follower) {
    if (this.#followers.size === 0) this.signal.addEventListener("abort", this);
    this.#followers.add(follower);
    return () => {
      this.#followers.delete(follower);
      if (this.#followers.size === 0) this.signal.removeEventListener("abort", this);
    };
  }

  handleEvent() {
    // Newest first, or each call that ends would pass its turn to one that is about to.
    for (const follower of [...this.#followers].reverse()) follower();
  }
}
