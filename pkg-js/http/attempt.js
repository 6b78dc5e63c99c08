/** @import { BodyBounds, Input, Send } from "../engine/protocol.js" */
/** @import { SavedRequest } from "./request.js" */
import { startTimer } from "../engine/clock.js";
import { AbortRelay } from "./abort.js";
import { failureOf } from "./failure.js";
import { headerText } from "./headers.js";
import { cancelBody, readPrefix } from "./peek.js";
import { canSeeRedirects, follow, followsRedirects, hopAfter } from "./redirect.js";

/** One sending of a request, and the response or error that it got. */
export class Attempt {
  /** @type {Response | undefined} */
  response;
  /** @type {unknown} */
  #error;
  /** Whether the server has, or may have, answered with a redirect. */
  #redirected = false;
  #abandoned = false;
  /** @type {(() => void) | undefined} */
  #stopReading;
  #abort;
  /** @type {AbortRelay | undefined} */
  #relay;

  /**
   * @param {SavedRequest} request
   * @param {Send} send
   */
  constructor(request, send) {
    this.#abort = request.abort;
    /** What to tell the engine. It never rejects. */
    this.report =
      send.timeoutMs === Infinity ? this.#run(request, send) : this.#runTimed(request, send, send.timeoutMs);
  }

  /** @param {BodyBounds} bounds */
  text(bounds) {
    return this.#read(bounds, true).catch(() => "");
  }

  /**
   * Frees the connection, and keeps the response whole in case it is the last.
   *
   * @param {BodyBounds} bounds
   */
  hold(bounds) {
    this.#read(bounds, false).catch(() => {});
  }

  /** Gives up the response, or throws the error. */
  handOver() {
    this.#stopReading?.();
    this.#relay?.endWith(this.response?.body);
    if (!this.response) throw this.#error;
    return this.response;
  }

  discard() {
    this.#abandoned = true;
    this.#stopReading?.();
    this.#relay?.endWith(null);
    cancelBody(this.response);
  }

  /**
   * @param {BodyBounds} bounds
   * @param {boolean} wantText
   */
  async #read({ maxBytes, maxMs }, wantText) {
    if (!this.response) return "";
    this.#stopReading?.();
    this.#relay ??= this.#abort && new AbortRelay(this.#abort);
    this.#relay?.guard(this.response);
    const { text, stop } = readPrefix(this.response, maxBytes, wantText);
    const timer = startTimer(stop, maxMs);
    this.#stopReading = stop;
    return text.finally(() => clearTimeout(timer));
  }

  /**
   * @param {SavedRequest} request
   * @param {Send} send
   * @param {number} timeoutMs
   * @returns {Promise<Input>}
   */
  #runTimed(request, send, timeoutMs) {
    const controller = new AbortController();
    this.#relay = this.#abort && new AbortRelay(this.#abort, controller);
    return new Promise((resolve) => {
      const timer = startTimer(() => {
        this.#abandoned = true;
        this.#error = new DOMException(`No response came within ${Math.ceil(timeoutMs)} ms`, "TimeoutError");
        controller.abort(this.#error);
        resolve((core) => core.failed(send.call, "timeout", this.#redirected));
      }, timeoutMs);
      this.#run(request, send, controller.signal).then((report) => {
        clearTimeout(timer);
        resolve(report);
      });
    });
  }

  /**
   * @param {SavedRequest} request
   * @param {Send} order
   * @param {AbortSignal} [signal]
   * @returns {Promise<Input>}
   */
  async #run(request, { call, repeatable }, signal) {
    const guarded = !repeatable && followsRedirects(request);
    const watching = guarded && canSeeRedirects(request);
    try {
      const body = request.body.next();
      const init = { ...request.init, ...(body instanceof Promise ? await body : body) };
      if (signal) init.signal = signal;
      if (watching) init.redirect = "manual";

      const { send } = request;
      let response = await send(request.inputFor(init), init);
      const hop = watching && hopAfter(request, response);
      if (hop) {
        this.#redirected = true;
        cancelBody(response);
        response = await follow(request, hop, init);
      }

      const { status, headers, redirected } = response;
      if (!Number.isInteger(status)) throw new TypeError("The wrapped fetch gave something other than a Response");
      if (this.#abandoned) cancelBody(response);
      else this.response = response;
      const text = headerText(headers);
      return (core) => core.answered(call, status, text, redirected === true);
    } catch (error) {
      this.#error ??= error;
      const failure = failureOf(error);
      return (core) => core.failed(call, failure, this.#redirected || guarded !== watching);
    }
  }
}
