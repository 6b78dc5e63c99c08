import assert from "node:assert/strict";
import { listen, reply } from "../../../../examples/mock/listen.js";
import { eventually } from "./workers.js";

export const HOUR_S = 3600;

/**
 * An API on which `/open` states a limit that is never reached, `/spent` refuses for an hour, and `/hang` never
 * answers. It counts the requests of each credential.
 */
export async function startApi(t) {
  const seen = new Map();
  const server = await listen(({ url, headers }, response) => {
    const key = headers.authorization?.replace("Bearer ", "");
    seen.set(key, (seen.get(key) ?? 0) + 1);
    if (url.includes("/hang")) return;
    if (url.includes("/spent")) return reply(response, { status: 429, headers: { "Retry-After": HOUR_S } });
    const limit = {
      "X-RateLimit-Limit": 9000,
      "X-RateLimit-Remaining": 9000 - seen.get(key),
      "X-RateLimit-Reset": 600,
    };
    reply(response, { status: 200, headers: limit });
  });
  t.after(() => server.close());
  let keys = 0;

  const call = (worker, path, key = "usual", options = {}) =>
    worker.call(server.url + path, { Authorization: `Bearer ${key}` }, options);

  return {
    url: server.url,
    call,
    requests: (key) => seen.get(key) ?? 0,

    async assertServes(worker, calls = 5) {
      for (let nth = 0; nth < calls; nth++) assert.equal((await call(worker, "/open")).ok, true);
    },

    /** A refusal that one worker meets keeps the other from sending. Each try has a credential of its own. */
    assertShares(teller, hearer) {
      return eventually(async () => {
        const key = `fresh-${++keys}`;
        await call(teller, "/spent", key);
        await teller.limits();
        const outcome = await call(hearer, "/spent", key);
        assert.equal(outcome.attempts, 0);
        return outcome;
      });
    },
  };
}

/** The reasons of the events that say that the store is in trouble. */
export async function storeWarnings(worker) {
  const warnings = (await worker.events()).filter(({ type, level }) => type === "store" && level === "warning");
  return warnings.map(({ reason }) => reason);
}
