import { ONE_WAY_MS } from "./servers/wire.js";

/**
 * The time taken by a client that knows the limiter's inner state and costs nothing to run: each
 * request, in the order of the calls, reaches the server at the first instant at which it is allowed.
 * @param {import("./rows.js").Row} row
 * @param {import("./trial.js").Setting} setting
 * @returns {number} Milliseconds.
 */
export function leastTime({ limits: [size], concurrency, workMs }, setting) {
  const limiter = size.kind(size, setting);
  const freeAt = new Array(Math.min(concurrency, setting.calls.length)).fill(setting.startAt);
  let arrival = 0;
  for (const call of setting.calls) {
    const caller = freeAt.indexOf(Math.min(...freeAt));
    arrival = Math.max(arrival, freeAt[caller] + ONE_WAY_MS);
    while (limiter.look(arrival).remaining === 0) arrival = limiter.look(arrival).nextAt;
    limiter.spend(arrival);
    freeAt[caller] = arrival + workMs(call, setting) + ONE_WAY_MS;
  }
  return Math.max(...freeAt) - setting.startAt;
}
