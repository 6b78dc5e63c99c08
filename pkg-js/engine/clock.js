const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** Timers count whole milliseconds, so a real one can fire this much before its time. */
const TIMER_SLACK_MS = 2;

/**
 * `setTimeout`, without its overflow to 1 ms.
 *
 * @param {() => void} callback
 * @param {number} ms
 */
export function startTimer(callback, ms) {
  return setTimeout(callback, Math.min(Math.ceil(ms), LONGEST_TIMER_MS));
}

/** An engine's time, and its one timer. */
export class Clock {
  #offset = 0;
  #latest = 0;
  #wakeAt = Infinity;
  /** @type {NodeJS.Timeout | undefined} */
  #timer;

  /** Monotonic milliseconds, even where fake timers start `performance.now` again from zero. */
  now() {
    const reading = performance.now() + this.#offset;
    if (reading < this.#latest) this.#offset += this.#latest - reading;
    else this.#latest = reading;
    return this.#latest;
  }

  /** What `now` last gave. */
  get latest() {
    return this.#latest;
  }

  /** Epoch milliseconds. */
  wall() {
    return Date.now();
  }

  /** @param {number} ms */
  skip(ms) {
    this.#offset += ms;
  }

  /**
   * Replaces the last alarm.
   *
   * @param {number} wakeAt Infinity for none.
   * @param {import("./engine.js").Engine} engine
   */
  setAlarm(wakeAt, engine) {
    if (wakeAt !== this.#wakeAt) {
      clearTimeout(this.#timer);
      this.#wakeAt = wakeAt;
      this.#timer = wakeAt === Infinity ? undefined : this.#startAlarm(wakeAt, engine);
    }
    if (engine.hasCalls) this.#timer?.ref?.();
    else this.#timer?.unref?.();
  }

  /**
   * @param {number} wakeAt
   * @param {import("./engine.js").Engine} engine
   */
  #startAlarm(wakeAt, engine) {
    const now = this.now();
    const due = Math.min(wakeAt, now + LONGEST_TIMER_MS);
    return startTimer(
      () => {
        // Only a fake timer fires this early. Its time has passed, though `performance.now` may not show it.
        const early = due - this.now();
        if (early > TIMER_SLACK_MS) this.#offset += early;
        this.#wakeAt = Infinity;
        this.#timer = undefined;
        engine.step();
      },
      Math.max(due - now, 0),
    );
  }
}
