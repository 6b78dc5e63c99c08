import { Allowance } from "./allowance.js";
import { apis } from "./apis/index.js";
import { Ledger } from "./ledger.js";
import { limiters } from "./limiters/index.js";
import { draw } from "./random.js";

/**
 * @typedef {import("./apis/index.js").Request} Request
 * @typedef {import("./listen.js").Answer} Answer
 */

/** @type {Map<string | undefined, string>} */
const BAD_KEYS = new Map([
  [undefined, "missing_api_key"],
  ["invalid", "invalid_api_key"],
  ["blocked", "key_blocked"],
]);

/** Decides what each request gets. It knows nothing of sockets. */
export class Service {
  #api;
  #options;
  /** @type {Map<string | undefined, Allowance>} */
  #allowances = new Map();
  /** @type {Map<string, number>} */
  #attempts = new Map();
  /** @type {string[]} */
  #script = [];
  #creates = 0;

  /** @param {import("./index.js").Settings} options */
  constructor(options) {
    this.#api = choose("api", options.api, apis)();
    this.#options = { ...options, limiter: choose("limiter", options.limiter, limiters) };
    this.ledger = new Ledger(options.latencyMs + options.graceMs);
  }

  /** @param {string[]} names The errors that the next requests get, in order. */
  failNext(names) {
    const known = [...this.#api.errors, "reset"];
    const unknown = names.find((name) => !known.includes(name));
    if (unknown) throw new Error(`No error "${unknown}": choose from ${known.join(", ")}`);
    this.#script.push(...names);
  }

  /** Begins the next day or month. */
  renew() {
    this.#allowances.clear();
    this.ledger.forgetWaits();
  }

  /**
   * @param {Request} request
   * @param {number} now
   * @returns {Answer | null} Null when the connection is to be cut instead.
   */
  answer(request, now) {
    const key = this.#api.credential(request);
    const caller = JSON.stringify([key, request.headers["x-mock-caller"]]);
    this.ledger.arrived(caller, now);

    const allowance = this.#allowanceOf(key);
    const result = BAD_KEYS.get(key) ?? this.#script.shift() ?? this.#run(request, allowance, now);
    if (result === "reset") {
      this.ledger.faulted();
      return null;
    }

    const usage = allowance.usage(now);
    const answer = typeof result === "string" ? this.#api.error(result, request, usage) : result;
    if (answer.status === 429) this.ledger.refused();
    if (answer.status >= 500) this.ledger.faulted();
    const waitSeconds = Number(answer.headers?.["Retry-After"]);
    if (waitSeconds) this.ledger.statedWait(caller, now, waitSeconds * 1000);
    if (BAD_KEYS.has(key)) return answer;
    return { ...answer, headers: { ...this.#api.headers(usage), ...answer.headers } };
  }

  /**
   * @param {Request} request
   * @param {Allowance} allowance
   * @param {number} now
   * @returns {Answer | string}
   */
  #run(request, allowance, now) {
    const spent = allowance.spend(now);
    if (spent) return this.#api.refusals[spent];

    const { method, url, body } = request;
    const call = JSON.stringify([method, url.pathname, url.search, body]);
    const route = this.#api.routes[`${method} ${url.pathname}`];
    const result = this.#faultFor(call) ?? route?.(request) ?? "route_not_found";
    if (typeof result === "string") return result;

    const creates = result.status === 201;
    this.ledger.served(call, creates);
    return creates && ++this.#creates % this.#options.loseEvery === 0 ? "reset" : result;
  }

  /**
   * Drawn for each attempt at each call, so that the order of arrival changes nothing.
   * @param {string} call
   */
  #faultFor(call) {
    const { faultRate, seed } = this.#options;
    if (faultRate === 0) return undefined;
    const attempt = (this.#attempts.get(call) ?? 0) + 1;
    this.#attempts.set(call, attempt);
    const share = draw(seed, call, attempt) / faultRate;
    return share < 1 ? this.#api.faults[Math.floor(share * this.#api.faults.length)] : undefined;
  }

  /** @param {string | undefined} key */
  #allowanceOf(key) {
    let allowance = this.#allowances.get(key);
    if (!allowance) {
      const { limiter, windowMs, limit = this.#api.limit, quota = this.#api.quota } = this.#options;
      const { quotaResetAt } = this.#api;
      allowance = new Allowance(limiter({ limit, windowMs }), { limit, quota, quotaResetAt });
      this.#allowances.set(key, allowance);
    }
    return allowance;
  }
}

/**
 * @template T
 * @param {string} option
 * @param {string} name
 * @param {Record<string, T>} choices
 */
function choose(option, name, choices) {
  if (Object.hasOwn(choices, name)) return choices[name];
  throw new Error(`No ${option} "${name}": choose from ${Object.keys(choices).join(", ")}`);
}
