/**
 * A window on the clock's grid: it resets at each multiple of `windowMs`.
 * @type {import("./index.js").LimiterFactory}
 */
export function fixedWindow({ limit, windowMs }) {
  let resetAt = 0;
  let used = 0;
  return {
    look(now) {
      if (now >= resetAt) {
        resetAt = (Math.floor(now / windowMs) + 1) * windowMs;
        used = 0;
      }
      return { remaining: limit - used, resetAt, nextAt: used < limit ? now : resetAt };
    },
    spend() {
      used += 1;
    },
  };
}
