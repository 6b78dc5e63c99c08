/**
 * A token bucket that holds `limit` and fills from empty in `windowMs`.
 * Its reset is when it is full again.
 * @type {import("./index.js").LimiterFactory}
 */
export function tokenBucket({ limit, windowMs }) {
  const tokenMs = windowMs / limit;
  let fullAt = 0;
  return {
    look(now) {
      const resetAt = Math.max(fullAt, now);
      const nextAt = Math.max(now, fullAt - windowMs + tokenMs);
      // At epoch magnitudes, rounding can leave a whole token a hair short.
      const tokens = Math.floor(limit - (resetAt - now) / tokenMs + 0.001);
      return { remaining: nextAt > now ? 0 : Math.max(1, tokens), resetAt, nextAt };
    },
    spend(now) {
      fullAt = Math.max(fullAt, now) + tokenMs;
    },
  };
}
