import assert from "node:assert/strict";
import { test } from "node:test";
import { HoldoffError, outcome } from "holdoff";
import { client, rejection } from "./support/client.js";
import { reply, serve, throttle } from "./support/server.js";

test("an outcome has every key", async (t) => {
  const server = await serve(t, reply(201, { "x-request-id": "req_1" }));
  const { requestId, ...rest } = outcome(await client().fetch(server.url, { method: "POST" }));
  const expected = { ok: true, reason: "ok", processed: "yes", attempts: 1, waitedMs: 0, retryAt: null, code: null };
  assert.deepEqual(rest, { ...expected, status: 201 });
  assert.equal(requestId, "req_1");
});

test("it is found through clones and the wrappings of SDKs", async (t) => {
  const server = await serve(t, throttle(3600));
  const { fetch } = client();
  const request = new Request(server.url);
  const response = await fetch(request);
  const unsent = await rejection(fetch(server.url));
  for (const wrapped of [
    response.clone().clone(),
    { response },
    { request },
    { headers: response.headers },
    { cause: { response } },
  ]) {
    assert.equal(outcome(wrapped).status, 429);
  }
  for (const wrapped of [new Error("outer", { cause: new Error("inner", { cause: unsent }) }), { detail: unsent }]) {
    assert.equal(outcome(wrapped).attempts, 0);
  }
  assert.equal(await response.clone().text(), "slow down");
});

test("it is undefined for what holdoff never saw", () => {
  const cycle = new Error("cycle");
  cycle.cause = cycle;
  const bottomless = () => Object.defineProperty({}, "cause", { get: bottomless });
  for (const value of [undefined, null, "text", new Response(), new Error(), cycle, bottomless()]) {
    assert.equal(outcome(value), undefined);
  }
});

test("holdoff's own error never reads as a timeout, which the OpenAI SDK would drop", async (t) => {
  const server = await serve(t, throttle(100));
  const { fetch } = client();
  const { url } = server;
  await fetch(url, { holdoff: { maxWaitMs: 0 } });
  for (const holdoff of [{ maxWaitMs: 0 }, { deadlineMs: 1000, timeoutMs: 10 }]) {
    const error = await rejection(fetch(url, { holdoff }));
    assert.ok(error instanceof HoldoffError);
    assert.doesNotMatch(String(error), /timed? ?out/i);
  }
});
