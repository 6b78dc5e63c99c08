/**
 * A log of requests: each turn comes back `windowMs` after it was spent.
 * Its reset is when the oldest does.
 * @type {import("./index.js").LimiterFactory}
 */
export function slidingWindow({ limit, windowMs }) {
  /** @type {number[]} */
  const returns = [];
  return {
    look(now) {
      while (returns.length > 0 && returns[0] <= now) returns.shift();
      const resetAt = returns[0] ?? now + windowMs;
      const remaining = limit - returns.length;
      return { remaining, resetAt, nextAt: remaining > 0 ? now : resetAt };
    },
    spend(now) {
      returns.push(now + windowMs);
    },
  };
}
