import { tokenBucket } from "./bucket.js";
import { firstRequestWindow } from "./first-request.js";
import { fixedWindow } from "./fixed.js";
import { slidingWindow } from "./sliding.js";

/**
 * Times are epoch milliseconds, and never go back.
 * @typedef {{ remaining: number, resetAt: number, nextAt: number }} Standing
 *   `nextAt` is the earliest time at which a request is let through.
 * @typedef {{ look(now: number): Standing, spend(now: number): void }} Limiter
 * @typedef {(size: { limit: number, windowMs: number }) => Limiter} LimiterFactory
 */

/** @type {Record<string, LimiterFactory>} */
export const limiters = {
  fixed: fixedWindow,
  "first-request": firstRequestWindow,
  sliding: slidingWindow,
  bucket: tokenBucket,
};

/**
 * Spends a turn if there is one.
 * @param {Limiter} limiter
 * @param {number} now
 * @returns {Standing & { allowed: boolean }}
 */
export function take(limiter, now) {
  const allowed = limiter.look(now).remaining > 0;
  if (allowed) limiter.spend(now);
  return { ...limiter.look(now), allowed };
}
