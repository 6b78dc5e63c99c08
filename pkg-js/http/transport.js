/** @import { HoldoffInit } from "../index.js" */
import { createContext } from "../platform.js";
import { urlOf } from "./request.js";

/** @typedef {typeof globalThis.fetch} Fetch */

/**
 * For each `fetch` that holdoff made, the one beneath it.
 *
 * @type {WeakMap<Function, Fetch>}
 */
const beneath = new WeakMap();

/** @type {ReturnType<typeof createContext<{ transport: Transport, url: string }>> | undefined} */
let sending;

/** Finds the `fetch` that sends a client's attempts, even after that client has itself become the global one. */
export class Transport {
  #given;
  #firstGlobal = globalThis.fetch;
  #base;

  /** @param {Fetch | undefined} given */
  constructor(given) {
    this.#given = given;
    this.#base = given ?? beneath.get(this.#firstGlobal) ?? this.#firstGlobal;
  }

  /** @param {Function} client */
  serve(client) {
    beneath.set(client, this.#base);
  }

  /** @returns {Fetch} */
  choose() {
    const current = globalThis.fetch;
    if (this.#given || current === this.#firstGlobal) return this.#base;
    return beneath.get(current) ?? this.#marking(current);
  }

  /**
   * Sends an attempt that has come back to its own client, through a global `fetch` that wraps that client.
   *
   * @param {string | URL | Request} input
   * @param {HoldoffInit} [init]
   * @returns {Promise<Response> | undefined} Undefined for any other call.
   */
  passThrough(input, init) {
    const attempt = sending?.getStore();
    if (attempt?.transport !== this || attempt.url !== urlOf(input)) return undefined;
    const send = this.#base;
    return send(input, /** @type {RequestInit} */ (init));
  }

  /**
   * @param {Fetch} send A mock or a tracer, perhaps, installed since the client was made.
   * @returns {Fetch}
   */
  #marking(send) {
    return (input, init) => {
      sending ??= createContext();
      return sending.run({ transport: this, url: urlOf(input) }, () => send(input, init));
    };
  }
}
