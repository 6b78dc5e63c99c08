/** @import { Outcome } from "./index.js" */

/** Where errors and SDKs keep what they wrap. */
const LINKS = ["cause", "response", "headers", "detail"];
const MOST_LINKS = 32;

/** @type {WeakMap<object, Outcome>} */
const outcomes = new WeakMap();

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
    outcomes.set(this, ended);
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
    const found = outcomes.get(candidate);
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
  outcomes.set(response.headers ?? response, ended);
  Reflect.defineProperty(response, "clone", CLONE);
  return response;
}

/** @type {PropertyDescriptor} */
const CLONE = {
  configurable: true,
  writable: true,
  /** @this {Response} */
  value: function clone() {
    const copy = Object.getPrototypeOf(this).clone.call(this);
    if (this.redirected) markRedirected(copy);
    return recordResponse(copy, /** @type {Outcome} */ (outcome(this)));
  },
};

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
  const differs = (outcomes.get(error) ?? ended).processed !== ended.processed;
  outcomes.set(error, differs ? { ...ended, processed: "maybe" } : ended);
  return error;
}
