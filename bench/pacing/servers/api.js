import { setTimeout as sleep } from "node:timers/promises";
import { secondsUntil } from "../../../examples/mock/allowance.js";
import { take } from "../../../examples/mock/limiters/index.js";
import { reply } from "../../../examples/mock/listen.js";
import { callId, startRecorded } from "./recorded.js";

/** What a server can tell of its limit. */
const TELLS = {
  nothing: () => ({}),
  wait: ({ allowed, nextAt }, now) => (allowed ? {} : { "Retry-After": secondsUntil(nextAt, now) }),
  everything: (turn, now, limit) => ({
    "X-RateLimit-Limit": limit,
    "X-RateLimit-Remaining": turn.remaining,
    "X-RateLimit-Reset": Math.ceil(turn.resetAt / 1000),
    ...TELLS.wait(turn, now),
  }),
};

/**
 * A server that limits and fails as a row says.
 * @param {import("../rows.js").Row} row
 * @param {import("../trial.js").Setting} setting
 */
export function startApi({ limits, tells, workMs, trouble }, setting) {
  const meters = limits.map((size) => ({ ...size, limiter: size.kind(size, setting) }));
  const attempts = new Map();

  /** @returns {import("../../../examples/mock/listen.js").Answer} */
  function decide(call, now) {
    const attempt = (attempts.get(call) ?? 0) + 1;
    attempts.set(call, attempt);
    const status = trouble({ ...setting, call, attempt, now });
    if (status) return { status };

    const meter = meters[call.lane];
    if (!meter) return { status: 200 };
    const turn = take(meter.limiter, now);
    return { status: turn.allowed ? 200 : 429, headers: TELLS[tells](turn, now, meter.limit) };
  }

  return startRecorded(async (request, response) => {
    const call = setting.calls[callId(request.url)];
    const answer = decide(call, Date.now());
    const busyMs = answer.status === 200 ? workMs(call, setting) : 0;
    if (busyMs > 0) await sleep(busyMs);
    response.setHeader("Date", new Date().toUTCString());
    reply(response, { ...answer, body: answer.status === 200 ? { id: call.id } : undefined });
  });
}
