import assert from "node:assert/strict";
import { test } from "node:test";
import { createFetch, memoryStore } from "holdoff";
import { testStore } from "holdoff/testing";
import { assertOutcome, rejection, times } from "./support/client.js";

const URL = "http://api.test";

function refusingOnce(seconds) {
  const answers = [Response.json({}, { status: 429, headers: { "retry-after": seconds } })];
  return async () => answers.pop() ?? new Response("served");
}

test("a mocked 429 costs no time", async () => {
  const store = testStore();
  assertOutcome(await createFetch({ store, fetch: refusingOnce(110) })(URL), { ok: true, attempts: 2 });
  assert.ok(store.skippedMs > 100_000);
});

test("a day of paced calls costs no time", async () => {
  const store = testStore();
  const fetch = createFetch({ store, limit: { requests: 1, perMs: 100_000 }, fetch: async () => new Response() });
  await Promise.all(times(865, () => fetch(URL)));
  assert.ok(store.now() - Date.now() > 86_000_000);
});

test("what one test store learns reaches no other store", async () => {
  const blocked = createFetch({ store: testStore(), fetch: refusingOnce(3600) });
  await blocked(URL);
  assertOutcome(await rejection(blocked(URL)), { attempts: 0 });
  for (const store of [testStore(), undefined]) {
    assertOutcome(await createFetch({ store, fetch: async () => new Response() })(URL), { ok: true });
  }
});

test("time does not jump while an answer is to come", async () => {
  const slow = () => new Promise((resolve) => setTimeout(resolve, 5, new Response()));
  const fetch = createFetch({ store: testStore(), deadlineMs: 60_000, limit: { concurrency: 1 }, fetch: slow });
  for (const response of await Promise.all(times(5, () => fetch(URL)))) assertOutcome(response, { ok: true });
});

test("advance() takes only a length of time", () => {
  for (const ms of [-1, Number.NaN, "1s"]) assert.throws(() => testStore().advance(ms), RangeError);
});

test("it needs no ticks under fake timers", async (t) => {
  t.mock.timers.enable();
  t.mock.method(performance, "now", () => 0);
  assertOutcome(await createFetch({ store: testStore(), fetch: refusingOnce(60) })(URL), { ok: true, attempts: 2 });
});

test("without it, fake timers move a wait, though they leave performance.now alone", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout", "Date"], now: Date.now() });
  const inner = t.mock.fn(refusingOnce(60));
  const call = createFetch({ store: memoryStore(), fetch: inner })(URL);
  const tick = async (ms) => {
    await new Promise(setImmediate);
    t.mock.timers.tick(ms);
    await new Promise(setImmediate);
  };
  await tick(50_000);
  assert.equal(inner.mock.callCount(), 1);
  await tick(20_000);
  assert.equal(inner.mock.callCount(), 2);
  assertOutcome(await call, { ok: true });
});
