import { fixedWindow } from "../../../examples/mock/limiters/fixed.js";
import { draw } from "../../../examples/mock/random.js";

/**
 * A fixed window, of which someone else takes from a sixth to a half as it opens.
 * @param {{ limit: number, windowMs: number }} size
 * @param {import("../trial.js").Setting} setting
 * @returns {import("../../../examples/mock/limiters/index.js").Limiter}
 */
export function windowWithNeighbour(size, { seed, startAt }) {
  const window = fixedWindow(size);
  return {
    look(now) {
      const { remaining, resetAt } = window.look(now);
      if (remaining === size.limit) {
        const nth = Math.floor((resetAt - startAt) / size.windowMs);
        const taken = Math.round((size.limit * (1 + 2 * draw(seed, "neighbour", nth))) / 6);
        for (let i = 0; i < taken; i++) window.spend(now);
      }
      return window.look(now);
    },
    spend: window.spend,
  };
}
