import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { listen, reply } from "./listen.js";
import { Service } from "./service.js";

/** README.md says what each means. */
export const defaults = {
  api: "dealmachine",
  limiter: "fixed",
  limit: /** @type {number | undefined} */ (undefined),
  windowMs: 60_000,
  quota: /** @type {number | undefined} */ (undefined),
  latencyMs: 0,
  faultRate: 0,
  loseEvery: Number.POSITIVE_INFINITY,
  seed: 1,
  graceMs: 250,
  port: 0,
};

/** @typedef {typeof defaults} Settings */

/**
 * Starts the mock API on loopback.
 * @param {Partial<Settings>} [options]
 */
export async function startMock(options = {}) {
  const settings = { ...defaults, ...options };
  const service = new Service(settings);
  const mock = {
    counts: () => ({ ...service.ledger.counts }),
    failNext: service.failNext.bind(service),
    renew: service.renew.bind(service),
  };
  /** @type {Record<string, (body: any) => unknown>} */
  const controls = {
    "GET /_mock/counts": mock.counts,
    "POST /_mock/fail-next": mock.failNext,
    "POST /_mock/renew": mock.renew,
  };

  const server = await listen(async (incoming, response) => {
    const { method = "GET", headers } = incoming;
    const url = new URL(incoming.url ?? "/", "http://mock");
    const body = await json(incoming).catch(() => undefined);
    response.setHeader("Access-Control-Allow-Origin", "*");
    response.setHeader("Access-Control-Expose-Headers", "*");

    const control = controls[`${method} ${url.pathname}`];
    if (control) return reply(response, runControl(control, body));

    const answer = service.answer({ method, url, headers, body }, Date.now());
    if (settings.latencyMs > 0) await sleep(settings.latencyMs);
    return answer ? reply(response, answer) : response.destroy();
  }, settings.port);
  return { ...server, ...mock };
}

/**
 * @param {(body: unknown) => unknown} control
 * @param {unknown} body
 */
function runControl(control, body) {
  try {
    return { status: 200, body: control(body) };
  } catch (error) {
    return { status: 400, body: { error: String(error) } };
  }
}
