/**
 * @typedef {{ limit: number, remaining: number, resetAt: number, waitSeconds: number }} Meter
 * @typedef {{ window: Meter, quota: Meter }} Usage
 */

/** What one key may spend: a short window, inside a quota for the day or the month. */
export class Allowance {
  used = 0;
  #limiter;
  #size;

  /**
   * @param {import("./limiters/index.js").Limiter} limiter
   * @param {{ limit: number, quota: number, quotaResetAt(now: number): number }} size
   */
  constructor(limiter, size) {
    this.#limiter = limiter;
    this.#size = size;
  }

  /**
   * Spends one request, or names the limit that forbids it. A refusal costs nothing.
   * @param {number} now
   * @returns {"window" | "quota" | undefined}
   */
  spend(now) {
    if (this.used >= this.#size.quota) return "quota";
    if (this.#limiter.look(now).remaining === 0) return "window";
    this.#limiter.spend(now);
    this.used += 1;
    return undefined;
  }

  /**
   * @param {number} now
   * @returns {Usage}
   */
  usage(now) {
    const { limit, quota, quotaResetAt } = this.#size;
    const { remaining, resetAt, nextAt } = this.#limiter.look(now);
    return {
      window: { limit, remaining, resetAt, waitSeconds: secondsUntil(nextAt, now) },
      quota: {
        limit: quota,
        remaining: quota - this.used,
        resetAt: quotaResetAt(now),
        waitSeconds: secondsUntil(quotaResetAt(now), now),
      },
    };
  }
}

/**
 * A `Retry-After` value: whole seconds, rounded up.
 * @param {number} time
 * @param {number} now
 */
export function secondsUntil(time, now) {
  return Math.max(1, Math.ceil((time - now) / 1000));
}
