/**
 * The server's own account of what its clients did.
 *
 * A `caller` is whoever hears a refusal, and so is bound by its wait. A `call` names one piece of
 * work, and is the same in each attempt at it.
 */
export class Ledger {
  counts = { requests: 0, served: 0, refused: 0, faults: 0, early: 0, duplicates: 0, repeats: 0 };
  #graceMs;
  /** @type {Set<string>} */
  #done = new Set();
  /** @type {Map<string, { from: number, until: number, call?: string }[]>} */
  #waits = new Map();

  /** @param {number} graceMs How long after a refusal a request may still have been on its way. */
  constructor(graceMs) {
    this.#graceMs = graceMs;
  }

  /**
   * @param {string} caller
   * @param {number} now
   * @param {string} [call] If calls can be told apart: the one that was refused gets no grace.
   */
  arrived(caller, now, call) {
    this.counts.requests += 1;
    const waits = (this.#waits.get(caller) ?? []).filter((wait) => now < wait.until);
    this.#waits.set(caller, waits);
    if (waits.some((wait) => now >= wait.from || (call && call === wait.call))) {
      this.counts.early += 1;
    }
  }

  /**
   * @param {string} caller
   * @param {number} now
   * @param {number} waitMs
   * @param {string} [call]
   */
  statedWait(caller, now, waitMs, call) {
    this.#waits.get(caller)?.push({ from: now + this.#graceMs, until: now + waitMs, call });
  }

  forgetWaits() {
    this.#waits.clear();
  }

  /**
   * @param {string} call
   * @param {boolean} creates
   */
  served(call, creates) {
    this.counts.served += 1;
    if (this.#done.has(call)) this.counts[creates ? "duplicates" : "repeats"] += 1;
    this.#done.add(call);
  }

  refused() {
    this.counts.refused += 1;
  }

  faulted() {
    this.counts.faults += 1;
  }
}
