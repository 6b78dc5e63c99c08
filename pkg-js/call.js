/** @import { Client, Engine } from "./engine/engine.js" */
/** @import { Order } from "./engine/protocol.js" */
/** @import { Events } from "./events.js" */
/** @import { SavedRequest } from "./http/request.js" */
/** @import { Outcome, Reason } from "./index.js" */
import { Attempt } from "./http/attempt.js";
import { HoldoffError, recordError, recordRequest, recordResponse } from "./outcome.js";

/**
 * One call, from `fetch(...)` to its result.
 *
 * The engine only leaves orders here. `run` carries them out, so that attempts and listeners are in the caller's own
 * `AsyncLocalStorage` context, whichever call or timer moved the engine.
 */
export class Call {
  #engine;
  #client;
  #events;
  #request;
  /** @type {Order[]} */
  #orders = [];
  #obeyed = 0;
  /** @type {((value?: unknown) => void) | undefined} */
  #wake;
  /** @type {Attempt | undefined} */
  #attempt;
  #attempts = 0;
  /** Whether the engine was replaced, and has yet to hear of the last attempt. */
  #unreported = false;
  /** Its answers are then read alone, so that one that traps is found. */
  #restarted = false;

  /**
   * @param {Engine} engine
   * @param {Client} client
   * @param {Events} events
   * @param {SavedRequest} request
   */
  constructor(engine, client, events, request) {
    this.id = engine.nextId();
    this.#engine = engine;
    this.#client = client;
    this.#events = events;
    this.#request = request;
  }

  /** Only a response from the network, since a test with fake timers may count on a mock's being handled at once. */
  get canBeBatched() {
    return !this.#restarted && (this.#attempt?.response?.type ?? "default") !== "default";
  }

  /** @param {Order} order */
  deliver(order) {
    this.#orders.push(order);
    this.#wake?.();
    this.#wake = undefined;
  }

  /**
   * Delivers `order` in place of all that a failed engine ordered.
   *
   * @param {Order} order
   */
  interrupt(order) {
    this.#obeyed = this.#orders.length;
    this.deliver(order);
  }

  /** @returns {Promise<Response>} */
  async run() {
    const unfollow = this.#request.abort?.follow(() => this.#engine.step((core) => core.cancel(this.id), this));
    try {
      this.#begin();
      for (;;) {
        while (this.#obeyed === this.#orders.length) await new Promise((resolve) => (this.#wake = resolve));
        const order = this.#orders[this.#obeyed++];
        if (order.finish) {
          if (this.#unreported) await this.#attempt?.report;
          return this.#finish(order.finish.outcome, order.finish.message);
        } else if (order.fault) {
          await this.#attempt?.report;
          return this.#finish(this.#ownOutcome("engine_fault"), "holdoff's engine failed", order.fault);
        } else this.#obey(order);
      }
    } finally {
      unfollow?.();
    }
  }

  #begin() {
    const { method, url, headerText, options, oneShot, abort } = this.#request;
    if (abort?.signal.aborted) {
      this.deliver({ finish: { call: this.id, outcome: this.#ownOutcome("cancelled"), message: "" } });
      return;
    }
    const [client, listen] = [this.#client, this.#events.wanted];
    this.#engine.begin(this, client, (core) =>
      core.begin(this.id, client.id, method, url, headerText, options, oneShot, listen),
    );
  }

  /** @param {Order} order */
  #obey({ send, event, showRequest, showResponse, hold, invalid }) {
    const call = this.id;
    if (send) this.#send(send);
    else if (event) this.#events.emit(event.event);
    else if (hold) this.#attempt?.hold(hold);
    else if (showRequest) {
      const text = this.#request.body.text(showRequest.maxBytes);
      this.#engine.stepWhen(
        text.then((body) => (core) => core.requestBody(call, body)),
        this,
      );
    } else if (showResponse) {
      const text = /** @type {Attempt} */ (this.#attempt).text(showResponse);
      this.#engine.stepWhen(
        text.then((body) => (core) => core.responseBody(call, body)),
        this,
      );
    } else if (invalid) throw new TypeError(invalid.message);
    else {
      this.#restarted = true;
      this.#unreported = this.#attempt !== undefined;
      this.#begin();
    }
  }

  /** @param {import("./engine/protocol.js").Send} send */
  #send(send) {
    if (this.#request.abort?.signal.aborted) return;
    // A new engine takes the last attempt for the first, and judges it: so nothing goes twice, and no wait is cut short.
    if (!this.#unreported || !this.#attempt) {
      this.#attempt?.discard();
      this.#attempt = new Attempt(this.#request, send);
      this.#attempts++;
    }
    this.#unreported = false;
    this.#engine.stepWhen(this.#attempt.report, this);
  }

  /**
   * @param {Outcome} judged
   * @param {string} message
   * @param {ErrorOptions} [fault]
   */
  #finish(judged, message, fault) {
    const ended = this.#unreported ? this.#ownOutcome(judged.reason) : judged;
    ended.attempts = this.#attempts;
    if (this.#attempts === 0) ended.processed = "no";
    if (this.#request.request) recordRequest(this.#request.request, ended);

    const attempt = this.#attempt;
    const signal = this.#request.abort?.signal;
    if (signal?.aborted) {
      attempt?.discard();
      // The abort came between the answer and its handling.
      if (ended.ok) Object.assign(ended, { ok: false, reason: "cancelled" });
      throw recordError(signal.reason, ended);
    }
    if (!attempt) throw new HoldoffError(message, ended, fault);
    try {
      return recordResponse(attempt.handOver(), ended);
    } catch (error) {
      throw recordError(error, ended);
    }
  }

  /**
   * An outcome for when no engine can give one.
   *
   * @param {Reason} reason
   * @returns {Outcome}
   */
  #ownOutcome(reason) {
    const status = this.#attempt?.response?.status ?? null;
    const unknown = { waitedMs: 0, retryAt: null, code: null, requestId: null };
    return { ok: false, reason, processed: "maybe", attempts: this.#attempts, status, ...unknown };
  }
}
