/** @import { Outcome } from "./index.js" */

/** Where errors and SDKs keep what they wrap. */
const LINKS = ["cause", "response", "headers", "detail", "request"];
const MOST_LINKS = 32;

/** A base class whose constructor gives `object` for `this`, so that a subclass's private fields land on it. */
class Adopter {
  /** @param {object} object */
  constructor(object) {
    // biome-ignore lint/correctness/noConstructorReturn: that is its purpose
    return object;
  }
}

/** Keeps an outcome out of sight on any object. A `WeakMap` would too, at a cost to each garbage collection. */
class Filed extends Adopter {
  /** @type {Outcome | undefined} */
  #outcome;

  /** @param {object} object */
  static get(object) {
    return #outcome in object ? object.#outcome : undefined;
  }

  /**
   * @param {object} object
   * @param {Outcome} ended
   */
  static set(object, ended) {
    (#outcome in object ? object : new Filed(object)).#outcome = ended;
  }
}

/** @type {(attempts: number, waitedMs: number, status: number, requestId?: string | null) => Outcome} */
export function served(attempts, waitedMs, status, requestId = null) {
  return { ok: true, reason: "ok", processed: "yes", attempts, waitedMs, retryAt: null, status, code: null, requestId };
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
function isObject(value) {
  return typeof value === "object" && value !== null;
}

export class HoldoffError extends Error {
  /**
   * @param {string} message
   * @param {Outcome} ended
   * @param {ErrorOptions} [options]
   */
  constructor(message, ended, options) {
    super(message, options);
    this.name = "HoldoffError";
    this.reason = ended.reason;
    this.retryAt = ended.retryAt;
    Filed.set(this, ended);
  }
}

/**
 * @param {unknown} responseOrError
 * @returns {Outcome | undefined}
 */
export function outcome(responseOrError) {
  const candidates = new Set([responseOrError]);
  for (const candidate of candidates) {
    if (!isObject(candidate)) continue;
    const found = Filed.get(candidate);
    if (found) return found;
    if (candidates.size < MOST_LINKS) for (const link of LINKS) candidates.add(candidate[link]);
  }
  return undefined;
}

/**
 * Files the outcome under the response's headers, which is all that some SDKs keep of it.
 *
 * @param {Response} response
 * @param {Outcome} ended
 */
export function recordResponse(response, ended) {
  Filed.set(response.headers ?? response, ended);
  if (response instanceof Response && Object.isExtensible(response)) response.clone = cloneWithOutcome;
  return response;
}

/** @this {Response} */
function cloneWithOutcome() {
  const copy = Object.getPrototypeOf(this).clone.call(this);
  if (this.redirected) markRedirected(copy);
  return recordResponse(copy, /** @type {Outcome} */ (outcome(this)));
}

/**
 * Of a failed call, axios keeps only the `Request`.
 *
 * @param {Request} request
 * @param {Outcome} ended
 */
export function recordRequest(request, ended) {
  Filed.set(request, ended);
}

/** @param {Response} response */
export function markRedirected(response) {
  Reflect.defineProperty(response, "redirected", { value: true, configurable: true });
}

/**
 * @param {unknown} error
 * @param {Outcome} ended
 */
export function recordError(error, ended) {
  if (!isObject(error)) return error;
  // One signal's reason ends all of its calls, and must not say "no" while any of them may have been processed.
  const differs = (Filed.get(error) ?? ended).processed !== ended.processed;
  Filed.set(error, differs ? { ...ended, processed: "maybe" } : ended);
  return error;
}
