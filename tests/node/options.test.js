import assert from "node:assert/strict";
import { test } from "node:test";
import { createFetch, explain } from "holdoff";
import { assertOutcome, client, collectGarbage, times } from "./support/client.js";
import { ok, reply, serve, throttle } from "./support/server.js";

for (const [options, message] of [
  [{ retrys: 1 }, /retrys.*retries/],
  [{ retries: -1 }, /retries/],
  [{ retries: 1n }, /retries/],
  [{ maxWaitMs: Number.NaN }, /maxWaitMs/],
  [{ timeoutMs: "soon" }, /timeoutMs/],
  [{ limit: { requests: 0, perMs: 1000 } }, /requests/],
  [{ account: () => "a" }, /account/],
  [{ onRetry() {} }, /onRetry/],
  [{ profile: "githb" }, /githb.*github/],
  [{ onEvent: "log" }, /onEvent/],
  [{ fetch: {} }, /fetch/],
  [{ store: "redis" }, /store/],
  [fetch, /options/],
]) {
  test(`a bad option is refused by name: ${message}`, () => {
    assert.throws(() => createFetch(options), { name: "TypeError", message });
  });
}

test("a call's bad option rejects that call, unsent", async () => {
  const { fetch } = client({ fetch: assert.fail });
  await assert.rejects(fetch("http://api.test", { holdoff: { saef: true } }), { name: "TypeError", message: /saef/ });
});

test("an undefined option is unset, and Infinity is no bound", async (t) => {
  const server = await serve(t, throttle(600), ok);
  assertOutcome(await client({ retries: undefined, maxWaitMs: Infinity }).fetch(server.url), { ok: true });
});

test("a call's options outrank the client's, and do not reach the wrapped fetch", async () => {
  const inits = [];
  const { fetch } = client({
    retries: 3,
    fetch: async (_, init) => inits.push(init) && new Response("", { status: 503 }),
  });
  await fetch("http://api.test", { holdoff: { retries: 0 }, dispatcher: "own" });
  assert.deepEqual(inits, [{ dispatcher: "own" }]);
});

test("a higher priority goes first", async (t) => {
  const server = await serve(t, ok);
  const { fetch } = client({ limit: { concurrency: 1 } });
  await Promise.all(times(4, (priority) => fetch(`${server.url}/?${priority}`, { holdoff: { priority } })));
  assert.equal(server.requests.map(({ url }) => url.at(-1)).join(""), "0321");
});

test("a call runs on when its client is collected", async (t) => {
  const server = await serve(t, (response) => collectGarbage().then(() => throttle(1)(response)), ok);
  assertOutcome(await client().fetch(server.url), { ok: true });
});

test("limits() shows what the server stated, until reset()", async (t) => {
  const server = await serve(
    t,
    reply(200, { "ratelimit-limit": 50, "ratelimit-remaining": 49, "ratelimit-reset": 60 }),
  );
  const { fetch } = client();
  await fetch(server.url);
  const { store, limits } = await fetch.limits();
  assert.equal(store, "memory");
  assert.deepEqual(
    limits.map(({ origin, limit, remaining, waiting }) => ({ origin, limit, remaining, waiting })),
    [{ origin: server.url, limit: 50, remaining: 49, waiting: 0 }],
  );
  await fetch.reset();
  assert.deepEqual((await fetch.limits()).limits, []);
});

test("explain takes headers in each of fetch's forms, and refuses bad input by name", () => {
  const request = { method: "GET", url: new URL("https://api.test") };
  for (const headers of [{ "Retry-After": "7" }, new Headers({ "retry-after": "7" }), [["retry-after", "7"]]]) {
    const unknown = { code: null, limit: null, remaining: null, resetInMs: null };
    const expected = { action: "retry", reason: "rate_limited", waitMs: 7000, ...unknown };
    assert.deepEqual(explain({ request, response: { status: 429, headers } }), expected);
  }
  assert.throws(() => explain({ request, error: "flood" }), { name: "TypeError", message: /error/ });
});
