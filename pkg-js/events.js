/** @import { HoldoffEvent, Options } from "./index.js" */
import { builtin } from "./platform.js";

const channel = builtin?.("node:diagnostics_channel").channel("holdoff");

/** Passes one client's events to its `onEvent` and to the diagnostics channel. */
export class Events {
  #onEvent;
  #warned = false;

  /** @param {Options["onEvent"]} onEvent */
  constructor(onEvent) {
    this.#onEvent = onEvent;
  }

  get wanted() {
    return this.#onEvent !== undefined || channel?.hasSubscribers === true;
  }

  /**
   * Never rejects: a listener's fault is no reason to lose a call.
   *
   * @param {HoldoffEvent} event
   */
  async emit(event) {
    channel?.publish(event);
    try {
      await this.#onEvent?.call(undefined, event);
    } catch (error) {
      if (!this.#warned) console.warn("holdoff: onEvent threw. Calls go on, and this is said only once.", error);
      this.#warned = true;
    }
  }
}
