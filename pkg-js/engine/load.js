/** A call takes a few tenths of a millisecond of CPU, so more answers than this leave the process little to spare. */
const ANSWERS_PER_MS = 1;
/** So many more are a burst, and no steady load. */
const BURST = 48;
/** A longer gap counts as this much, so that a job which pauses is still under load when it goes on. */
const LONGEST_GAP_MS = 64;

/** Whether answers come so fast that saving CPU is worth delaying them. */
export class Load {
  #excess = 0;
  #lastAt = 0;

  get isHigh() {
    return this.#excess > BURST;
  }

  /** @param {number} now */
  countAnswer(now) {
    const drained = Math.min(now - this.#lastAt, LONGEST_GAP_MS) * ANSWERS_PER_MS;
    this.#excess = Math.min(Math.max(this.#excess - drained, 0) + 1, 4 * BURST);
    this.#lastAt = now;
  }
}
