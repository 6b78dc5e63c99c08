import type { MemoryStore } from "./index.cjs";

/** A private store with a clock of its own. */
export interface TestStore extends MemoryStore {
  /** How much time has been skipped, by waits and by `advance`. */
  readonly skippedMs: number;
  /** The store's time, in epoch milliseconds: the system's, plus what was skipped. */
  now(): number;
  /** Moves the store's time forward. */
  advance(ms: number): void;
}

/**
 * For your tests: with `createFetch({ store: testStore() })`, a wait takes no time, and nothing that is learnt reaches
 * another test. Time jumps ahead whenever every call is waiting, with or without fake timers.
 */
export function testStore(): TestStore;
