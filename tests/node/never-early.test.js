import assert from "node:assert/strict";
import { test } from "node:test";
import { createFetch, HoldoffError, memoryStore, outcome } from "holdoff";
import { assertOutcome, client, rejection, times } from "./support/client.js";
import { ok, reply, serve, throttle } from "./support/server.js";

test("a stated wait is sat out in full on the real clock", async (t) => {
  const server = await serve(t, throttle(1), ok);
  const response = await createFetch({ store: memoryStore() })(server.url);
  assert.equal(await response.text(), "served");
  assert.ok(server.requests[1].at - server.requests[0].at >= 1000);
});

for (const [form, refusal] of Object.entries({
  seconds: throttle(47),
  "a date on a clock that is years out": reply(429, {
    date: "Mon, 01 Jan 2001 00:00:00 GMT",
    "retry-after": "Mon, 01 Jan 2001 00:00:47 GMT",
  }),
  "a field of the body": reply(429, { "content-type": "application/json" }, { retry_after: 47 }),
})) {
  test(`a wait given as ${form} is never shortened`, async (t) => {
    const server = await serve(t, refusal, ok);
    const { fetch } = client();
    const ended = outcome(await fetch(server.url));
    assert.equal(ended.attempts, 2);
    assert.ok(ended.waitedMs >= 46_000 && ended.waitedMs < 55_000, `waited ${ended.waitedMs}`);
  });
}

test("one call's refusal holds back the calls that follow it", async (t) => {
  const { fetch, store } = client();
  const arrivals = [];
  const note = (answer) => (response) => {
    arrivals.push(store.now());
    answer(response);
  };
  const server = await serve(t, note(throttle(30)), note(ok));
  await fetch(server.url, { holdoff: { maxWaitMs: 0 } });
  await Promise.all(times(5, () => fetch(server.url)));
  assert.equal(arrivals.length, 6);
  assert.ok(arrivals[1] - arrivals[0] >= 30_000);
});

for (const seconds of [3600, 2 ** 31, "9".repeat(30)]) {
  test(`a wait of ${seconds} s ends the call at once, with the time to come back`, async (t) => {
    const server = await serve(t, throttle(seconds), ok);
    const { fetch, store } = client();
    const start = store.now();
    const response = await fetch(server.url);
    assert.equal(await response.text(), "slow down");
    assert.ok(outcome(response).retryAt >= start + 3_600_000);
    assert.equal(store.skippedMs, 0);

    const error = await rejection(fetch(server.url));
    assert.ok(error instanceof HoldoffError);
    assert.ok(error.retryAt >= start + 3_600_000);
    assertOutcome(error, { ok: false, attempts: 0, processed: "no", reason: error.reason });
    assert.equal(server.requests.length, 1);
  });
}

test("Retry-After: 0 is a wait of nothing, not a stop", async (t) => {
  const server = await serve(t, throttle(0), ok);
  assertOutcome(await client().fetch(server.url), { ok: true, attempts: 2 });
});

test("a wait that would pass the deadline is not begun", async (t) => {
  const server = await serve(t, throttle(100), ok);
  const { fetch, store } = client({ deadlineMs: 60_000 });
  assertOutcome(await fetch(server.url), { reason: "deadline", attempts: 1, status: 429 });
  assert.equal(store.skippedMs, 0);
});
