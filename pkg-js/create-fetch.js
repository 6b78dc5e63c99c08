/** @import { HoldoffFetch, HoldoffInit, Options, Store } from "./index.js" */
import { Call } from "./call.js";
import { Clock } from "./engine/clock.js";
import { Engine } from "./engine/engine.js";
import { forgetLimits, readLimits } from "./engine/knowledge.js";
import { toJson } from "./engine/wasm.js";
import { Events } from "./events.js";
import { SavedRequest } from "./http/request.js";
import { Transport } from "./http/transport.js";
import { defaultStore } from "./stores/default.js";
import { clockOf } from "./stores/memory.js";

/** @type {WeakMap<object, Engine>} */
const engines = new WeakMap();

/**
 * @param {Options} [options]
 * @returns {HoldoffFetch}
 */
export function createFetch(options = {}) {
  if (typeof options !== "object" || options === null) {
    throw new TypeError("createFetch takes an object of options, such as { fetch } or { profile }");
  }
  const { store: givenStore, onEvent, fetch: givenFetch, ...policy } = options;
  requireFunction("onEvent", onEvent);
  requireFunction("fetch", givenFetch);

  const store = givenStore ?? defaultStore();
  const clock = clockOf(store);
  const shared = clock ? undefined : requireStore(store);
  const engine = engines.get(store) ?? new Engine(clock ?? new Clock(), shared);
  engines.set(store, engine);

  const client = engine.createClient(toJson(policy));
  const events = new Events(onEvent ?? undefined);
  const transport = new Transport(/** @type {typeof globalThis.fetch | undefined} */ (givenFetch));

  /**
   * @param {string | URL | Request} input
   * @param {HoldoffInit} [init]
   */
  function fetch(input, init) {
    try {
      return (
        transport.passThrough(input, init) ??
        new Call(engine, client, events, new SavedRequest(input, init, transport.choose())).run()
      );
    } catch (error) {
      return Promise.reject(error);
    }
  }
  transport.serve(fetch);
  return Object.assign(fetch, {
    limits: () => readLimits(engine, shared),
    reset: () => forgetLimits(engine, shared),
  });
}

/**
 * @param {string} name
 * @param {unknown} value
 */
function requireFunction(name, value) {
  if (value !== undefined && value !== null && typeof value !== "function") {
    throw new TypeError(`The option ${name} must be a function, but its type is ${typeof value}`);
  }
}

/**
 * @param {Partial<Store>} store
 * @returns {Store}
 */
function requireStore(store) {
  if (typeof store.swap !== "function" || typeof store.keys !== "function") {
    throw new TypeError(
      "The option store must be memoryStore(), fileStore(), redisStore(client), or have swap and keys",
    );
  }
  return /** @type {Store} */ (store);
}
