/** @import { HoldoffInit } from "../index.js" */
import { toJson } from "../engine/wasm.js";
import { inBrowser } from "../platform.js";
import { Abort } from "./abort.js";
import { copyHeaders, headerText } from "./headers.js";
import { saveBody } from "./request-body.js";

/**
 * By shape, since a `Request` may come from another realm or another `fetch`.
 *
 * @param {unknown} input
 * @returns {input is Request}
 */
function isRequest(input) {
  return typeof input === "object" && input !== null && "url" in input && "clone" in input;
}

/** @param {string | URL | Request} input */
export function urlOf(input) {
  return isRequest(input) ? input.url : String(input);
}

/** The arguments of a call as they were when it was made, for the caller may change them while it waits. */
export class SavedRequest {
  #address;

  /**
   * @param {string | URL | Request} input
   * @param {HoldoffInit | null | undefined} given
   * @param {typeof fetch} send
   */
  constructor(input, given, send) {
    const request = isRequest(input) ? input : undefined;
    /** @type {RequestInit & Record<string, unknown>} */
    const init = {};
    // Inherited members count too, as when a `Request` is given for `init`.
    for (const key in given) if (key !== "holdoff") init[key] = given[/** @type {keyof HoldoffInit} */ (key)];
    // Any `init` resets a request's referrer, and an attempt always has one.
    if (request && (request.referrerPolicy || request.referrer !== "about:client") && !Object.keys(init).length) {
      init.referrer = request.referrer;
      init.referrerPolicy = request.referrerPolicy;
    }

    const headers = init.headers ?? request?.headers;
    if (headers) init.headers = copyHeaders(headers);
    const signal = init.signal === undefined ? request?.signal : init.signal;
    this.abort = signal ? Abort.of(signal) : undefined;
    if (this.abort) init.signal = this.abort.signal;

    this.send = send;
    this.request = request;
    this.#address = urlOf(input);
    this.init = init;
    this.method = String(init.method ?? request?.method ?? "GET");
    this.url = inBrowser ? new Request(this.#address).url : this.#address;
    this.headerText = headerText(init.headers);
    this.options = given?.holdoff ? toJson(given.holdoff) : undefined;
    this.body = saveBody(given?.body, request);
    this.oneShot = this.body.oneShot;
  }

  /**
   * The first argument of an attempt. A wrapped `fetch` may read a `Request` by itself, so a used one is renewed.
   *
   * @param {RequestInit} init
   */
  inputFor(init) {
    if (!this.request?.bodyUsed) return this.request ?? this.#address;
    const SameKind = /** @type {typeof Request} */ (this.request.constructor);
    return new SameKind(this.request, init);
  }

  /**
   * The value of one of `fetch`'s settings, wherever it was given.
   *
   * @template {keyof RequestInit & keyof Request} Name
   * @param {Name} name
   */
  setting(name) {
    return this.init[name] ?? this.request?.[name];
  }
}
