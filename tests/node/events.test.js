import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertOutcome, client, root, times } from "./support/client.js";
import { ok, reply, serve, throttle } from "./support/server.js";

test("each retry and stop says why", async (t) => {
  const server = await serve(t, throttle(2), reply(503, { "x-request-id": "req_7" }));
  const { fetch, events } = client({ retries: 1 });
  assertOutcome(await fetch(server.url), { requestId: "req_7" });
  assert.deepEqual(
    events.filter(({ type }) => type !== "wait").map(({ type, reason, status }) => [type, reason, status]),
    [
      ["retry", "rate_limited", 429],
      ["retry", "server_error", 503],
      ["stop", "retries_exhausted", 503],
    ],
  );
  assert.ok(events[0].waitMs >= 2000);
});

test("a paced call says why it waits", async (t) => {
  const server = await serve(t, ok);
  const { fetch, events } = client({ limit: { requests: 1, perMs: 10_000 } });
  await fetch(server.url);
  await fetch(server.url);
  assert.ok(events.some(({ type, reason }) => type === "wait" && reason === "paced"));
});

test("the declared reasons are the engine's", () => {
  const declared = readFileSync(`${root}/pkg-js/types/index.d.cts`, "utf8").match(/type Reason =[^;]+/)[0];
  const variants = readFileSync(`${root}/src/reason.rs`, "utf8").match(/(?<=^ {4})[A-Z]\w+(?=,$)/gm);
  assert.deepEqual(
    declared.match(/(?<=")\w+(?=")/g),
    variants.map((name) => name.replace(/\B[A-Z]/g, "_$&").toLowerCase()),
  );
});

test("events go to the diagnostics channel, with no onEvent", async (t) => {
  const server = await serve(t, throttle(1), ok);
  const reasons = [];
  const listener = ({ reason }) => reasons.push(reason);
  const { fetch } = client({ onEvent: undefined });
  subscribe("holdoff", listener);
  t.after(() => unsubscribe("holdoff", listener));
  await fetch(server.url);
  assert.equal(reasons[0], "rate_limited");
});

for (const [kind, onEvent] of Object.entries({
  throws: () => assert.fail("a listener's bug"),
  rejects: async () => assert.fail("a listener's bug"),
})) {
  test(`a listener that ${kind} loses no call, and is reported once`, async (t) => {
    const warn = t.mock.method(console, "warn", () => {});
    const server = await serve(t, throttle(1), throttle(1), ok);
    assertOutcome(await client({ onEvent }).fetch(server.url), { ok: true, attempts: 3 });
    assert.equal(warn.mock.callCount(), 1);
  });
}

test("a listener may make calls of its own", async (t) => {
  const server = await serve(t, throttle(1), ok);
  const nested = [];
  const { fetch } = client({ onEvent: ({ type }) => type === "retry" && nested.push(fetch(server.url)) });
  assertOutcome(await fetch(server.url), { ok: true });
  assertOutcome(await nested[0], { ok: true });
});

test("every attempt, body factory and listener runs in its caller's AsyncLocalStorage context", async () => {
  const context = new AsyncLocalStorage();
  const seen = { attempt: [], body: [], event: [] };
  const attempts = new Map();
  const { fetch } = client({
    limit: { concurrency: 7 },
    onEvent: ({ url }) => url && seen.event.push([new URL(url).hostname, context.getStore()]),
    async fetch(url) {
      seen.attempt.push([new URL(url).hostname, context.getStore()]);
      attempts.set(url, (attempts.get(url) ?? 0) + 1);
      return Response.json({}, { status: attempts.get(url) < 3 ? 429 : 200, headers: { "retry-after": "1" } });
    },
  });
  const call = (host, index) => {
    const body = () => void seen.body.push([host, context.getStore()]);
    return context.run(host, () => fetch(`http://${host}/${index}`, { method: "POST", body }));
  };
  await Promise.all(times(60, (index) => call(`caller${index % 5}.test`, index)));
  for (const pairs of Object.values(seen)) {
    assert.ok(pairs.length >= 60);
    for (const [caller, found] of pairs) assert.equal(found, caller);
  }
});
