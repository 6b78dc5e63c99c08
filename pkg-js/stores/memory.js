/** @import { Store } from "../index.js" */
import { Clock } from "../engine/clock.js";

/** Registered, because `holdoff/testing` and the bundle each have a copy of this module. */
const CLOCK = Symbol.for("holdoff.clock");

/** Stands for an engine of its own, which holds all that it learns. */
export class MemoryStore {
  /** @readonly */
  name = "memory";

  /** @param {Clock} clock */
  constructor(clock) {
    Reflect.set(this, CLOCK, clock);
  }
}

/**
 * @param {Partial<Store> | MemoryStore} store
 * @returns {Clock | undefined} Undefined for a shared store.
 */
export function clockOf(store) {
  return Reflect.get(Object(store), CLOCK);
}

export function memoryStore() {
  return new MemoryStore(new Clock());
}
