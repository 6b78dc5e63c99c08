// Answers that come together are read together, at the end of the event loop's turn.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertOutcome, client, rejection } from "./support/client.js";
import { ok, serve, throttle } from "./support/server.js";

/** A client with one call that is never answered, and a function that gives its next call a real response. */
async function busyClient(t, answer) {
  const { url } = await serve(t, answer);
  const response = await globalThis.fetch(url);
  const answers = [];
  const { fetch } = client({ maxWaitMs: 0, fetch: () => new Promise((resolve) => answers.push(resolve)) });
  fetch(url);
  async function deliver() {
    answers[1](response);
    // Only promise callbacks run meanwhile, so the turn does not end.
    for (let hop = 0; hop < 20; hop++) await undefined;
  }
  return { call: (init) => fetch(url, init), deliver, answers };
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
