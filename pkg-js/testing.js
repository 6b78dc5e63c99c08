/** @import { Engine } from "./engine/engine.js" */
import { Clock } from "./engine/clock.js";
import { MemoryStore } from "./stores/memory.js";

/**
 * Runs `task` after all pending promise callbacks. No fake timers replace a message port.
 *
 * @param {() => void} task
 */
function onNextTurn(task) {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    port1.close();
    task();
  };
  port2.postMessage(null);
}

/** Jumps to the alarm whenever every call is waiting. While an answer is to come, time runs as usual. */
class SkippingClock extends Clock {
  skippedMs = 0;
  /** @type {{ wakeAt: number, engine: Engine } | undefined} */
  #alarm;
  #turnPending = false;

  /** @override */
  wall() {
    return super.wall() + this.skippedMs;
  }

  /** @param {number} ms */
  advance(ms) {
    this.skippedMs += ms;
    this.skip(ms);
    const engine = this.#alarm?.engine;
    // The timer was set for the time before the jump.
    if (engine) super.setAlarm(Infinity, engine);
    engine?.step();
  }

  /**
   * @override
   * @param {number} wakeAt
   * @param {Engine} engine
   */
  setAlarm(wakeAt, engine) {
    super.setAlarm(wakeAt, engine);
    this.#alarm = { wakeAt, engine };
    if (wakeAt === Infinity || this.#turnPending) return;
    this.#turnPending = true;
    onNextTurn(() => {
      this.#turnPending = false;
      const due = this.#alarm?.wakeAt ?? Infinity;
      if (due < Infinity && engine.hasCalls && !engine.busy) this.advance(Math.max(Math.ceil(due - this.now()), 0));
    });
  }
}

class TestStore extends MemoryStore {
  #clock;

  constructor() {
    const clock = new SkippingClock();
    super(clock);
    this.#clock = clock;
  }

  get skippedMs() {
    return this.#clock.skippedMs;
  }

  now() {
    return this.#clock.wall();
  }

  /** @param {number} ms */
  advance(ms) {
    if (!Number.isFinite(ms) || ms < 0) throw new RangeError(`advance takes milliseconds from 0 up, not ${ms}`);
    this.#clock.advance(ms);
  }
}

/** @type {typeof import("./types/testing.cjs").testStore} */
export const testStore = () => new TestStore();
