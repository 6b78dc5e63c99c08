/**
 * A window that opens at the first request after the last one closed.
 * @type {import("./index.js").LimiterFactory}
 */
export function firstRequestWindow({ limit, windowMs }) {
  let resetAt = 0;
  let used = 0;
  return {
    look(now) {
      if (now >= resetAt) {
        return { remaining: limit, resetAt: now + windowMs, nextAt: now };
      }
      return { remaining: limit - used, resetAt, nextAt: used < limit ? now : resetAt };
    },
    spend(now) {
      if (now >= resetAt) {
        resetAt = now + windowMs;
        used = 0;
      }
      used += 1;
    },
  };
}
