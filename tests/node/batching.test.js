// Under load, answers that come together are read together, at the end of the event loop's turn.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertOutcome, clientUnderLoad, rejection } from "./support/client.js";
import { ok, serve, throttle } from "./support/server.js";

/** A client with one call that is never answered, and a function that gives its next call a real response. */
async function busyClient(t, answer, gapMs) {
  const { url } = await serve(t, answer);
  const response = await globalThis.fetch(url);
  const answers = [];
  const options = { maxWaitMs: 0, fetch: () => new Promise((resolve) => answers.push(resolve)) };
  const { fetch } = await clientUnderLoad(t, options, gapMs);
  fetch(url);
  async function deliver() {
    answers[1](response);
    // Only promise callbacks run meanwhile, so the turn does not end.
    for (let hop = 0; hop < 20; hop++) await undefined;
  }
  return { call: (init) => fetch(url, init), deliver, answers };
}

for (const [load, gapMs, endsInTurn] of [
  ["under load an answer waits for the end of its turn", 0.1, false],
  ["with time to spare an answer is read at once", 2, true],
]) {
  test(load, async (t) => {
    const { call, deliver } = await busyClient(t, ok, gapMs);
    let ended = false;
    const served = call().finally(() => (ended = true));
    await deliver();
    assert.equal(ended, endsInTurn);
    assertOutcome(await served, { ok: true });
  });
}

test("an answer does not wait for another call's, even under fake timers", async (t) => {
  const { call, deliver } = await busyClient(t, ok);
  t.mock.timers.enable();
  const served = call();
  await deliver();
  assertOutcome(await served, { ok: true });
});

test("a refusal holds back a call that begins in the same turn", async (t) => {
  const { call, deliver, answers } = await busyClient(t, (response) => {
    response.setHeader("content-length", 0);
    throttle(60, "")(response);
  });
  const refused = call();
  await deliver();
  assertOutcome(await rejection(call()), { attempts: 0, reason: "wait_too_long" });
  assert.equal((await refused).status, 429);
  assert.equal(answers.length, 2);
});

test("an abort in the same turn ends the call, and says that it was processed", async (t) => {
  const { call, deliver } = await busyClient(t, ok);
  const controller = new AbortController();
  const aborted = rejection(call({ signal: controller.signal }));
  await deliver();
  controller.abort();
  assertOutcome(await aborted, { ok: false, reason: "cancelled", processed: "yes" });
});
