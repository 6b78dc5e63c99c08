import { builtin } from "../platform.js";
import { cancelBody } from "./peek.js";

/** @type {WeakMap<AbortSignal, Abort>} */
const aborts = new WeakMap();

/**
 * Stands between a caller's signal and all the calls that share it, so that the caller's gets no listener: neither
 * ours, nor those that Node's `fetch` leaves until the next garbage collection.
 */
export class Abort {
  /** @type {Set<() => void>} */
  #followers = new Set();

  /** @param {AbortSignal} source */
  static of(source) {
    const abort = aborts.get(source) ?? new Abort(source);
    aborts.set(source, abort);
    return abort;
  }

  /** @param {AbortSignal} source */
  constructor(source) {
    // `AbortSignal.any` holds its source weakly, and an `AbortSignal.timeout` that is collected never fires.
    this.source = source;
    // A polyfill's signal cannot be relayed.
    this.signal = source instanceof AbortSignal ? AbortSignal.any([source]) : source;
    if (this.signal === source) return;
    aborts.set(this.signal, this);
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

/** @type {FinalizationRegistry<() => void>} */
const collectedBodies = new FinalizationRegistry((unfollow) => unfollow());

/** Takes a caller's abort to one attempt. It holds no response, so that one can be collected while the signal lives. */
export class AbortRelay {
  /** @type {WeakRef<Response> | undefined} */
  #guarded;
  #unfollow;

  /**
   * @param {Abort} abort
   * @param {AbortController} [controller] The attempt's own, if it has one.
   */
  constructor(abort, controller) {
    this.#unfollow = abort.follow(() => {
      cancelBody(this.#guarded?.deref());
      controller?.abort(abort.signal.reason);
    });
  }

  /**
   * On abort, the `fetch` of undici 6 cancels a body. If that body's clone was cancelled, this ends in an unhandled
   * rejection, and so ends the process. Cancelling the body first prevents it.
   *
   * @param {Response} cloned
   */
  guard(cloned) {
    this.#guarded = new WeakRef(cloned);
  }

  /** @param {object | null | undefined} body The abort must reach it for as long as anyone can read it. */
  endWith(body) {
    if (body) collectedBodies.register(body, this.#unfollow);
    else this.#unfollow();
  }
}
