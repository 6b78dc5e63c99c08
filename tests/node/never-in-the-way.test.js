import assert from "node:assert/strict";
import { test } from "node:test";
import { createFetch } from "holdoff";
import { assertOutcome, client, rejection, times } from "./support/client.js";
import { hang, ok, reply, serve, throttle } from "./support/server.js";

test("one credential's block holds back no other credential and no other host", async (t) => {
  const server = await serve(t, throttle(3600), ok);
  const other = await serve(t, ok);
  const { fetch, store } = client();
  const as = (key) => ({ headers: { authorization: `Bearer ${key}` } });
  await fetch(server.url, as("spent"));
  assertOutcome(await fetch(server.url, as("fresh")), { ok: true });
  assertOutcome(await fetch(other.url, as("spent")), { ok: true });
  assert.equal(store.skippedMs, 0);
});

test("a call that cannot wait for an estimated turn is sent", async (t) => {
  const server = await serve(t, ok);
  const { fetch } = client({ maxWaitMs: 0 });
  const responses = await Promise.all(times(100, () => fetch(server.url)));
  assert.ok(responses.every((response) => response.ok));
});

test("a count of zero with a far reset is checked by a real call", async (t) => {
  const spent = { "x-ratelimit-limit": 100, "x-ratelimit-remaining": 0, "x-ratelimit-reset": 86_400 };
  const server = await serve(t, reply(200, spent), ok);
  const { fetch } = client();
  await fetch(server.url);
  assertOutcome(await fetch(server.url), { ok: true });
});

test("under an absurd wait, a call is let through after ten minutes", async (t) => {
  const server = await serve(t, throttle(86_400 * 365), ok);
  const { fetch, store } = client();
  await fetch(server.url);
  store.advance(540_000);
  assertOutcome(await rejection(fetch(server.url)), { attempts: 0 });
  store.advance(120_000);
  assertOutcome(await fetch(server.url), { ok: true });
});

test("reset() forgets a block", async (t) => {
  const server = await serve(t, throttle(3600), ok);
  const { fetch } = client();
  await fetch(server.url);
  await fetch.reset();
  assertOutcome(await fetch(server.url), { ok: true });
});

for (const [fault, swap] of Object.entries({
  throws() {
    throw new Error("down");
  },
  rejects: () => Promise.reject(new Error("down")),
  hangs: () => new Promise(hang),
  "answers nonsense": () => ({ swapped: "perhaps" }),
})) {
  test(`calls go on when the store ${fault}, with one event`, async (t) => {
    const server = await serve(t, ok);
    const events = [];
    const store = { name: "broken", swap, keys: () => [] };
    const fetch = createFetch({ store, onEvent: (event) => events.push(event) });
    for (let call = 0; call < 3; call++) assertOutcome(await fetch(server.url), { ok: true });
    assert.deepEqual(
      events.filter(({ type }) => type === "store").map(({ reason }) => reason),
      ["store_unavailable"],
    );
    assert.equal((await fetch.limits()).sharing, false);
  });
}
