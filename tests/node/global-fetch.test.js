import assert from "node:assert/strict";
import { afterEach, test } from "node:test";
import { assertOutcome, client } from "./support/client.js";
import { ok, reply, serve, throttle } from "./support/server.js";

const original = globalThis.fetch;
afterEach(() => {
  globalThis.fetch = original;
});

test("the global fetch is looked up at each call", async () => {
  const { fetch } = client();
  globalThis.fetch = async () => new Response("mocked");
  assert.equal(await (await fetch("http://api.test")).text(), "mocked");
});

test("it can replace the global fetch", async (t) => {
  const server = await serve(t, throttle(1), ok);
  globalThis.fetch = client().fetch;
  assertOutcome(await fetch(server.url), { ok: true, attempts: 2 });
});

test("clients made before and after that do not retry its retries", async (t) => {
  const server = await serve(t, reply(503));
  const before = client({ retries: 1 }).fetch;
  globalThis.fetch = client().fetch;
  const after = client({ retries: 1 }).fetch;
  await before(server.url);
  await after(server.url);
  assert.equal(server.requests.length, 4);
});

for (const [kind, wrap] of Object.entries({
  "passes its arguments on": (inner) => (input, init) => inner(input, init),
  "builds a new Request, later": (inner) => async (input, init) => {
    await new Promise(setImmediate);
    return inner(new Request(input, init));
  },
})) {
  test(`a global that wraps it in turn and ${kind} causes no recursion`, async (t) => {
    const server = await serve(t, throttle(1), ok);
    globalThis.fetch = wrap(client().fetch);
    assertOutcome(await fetch(server.url), { ok: true });
    assert.equal(server.requests.length, 2);
  });
}

test("a mock that calls the client for something else is still the one that answers", async () => {
  const { fetch } = client();
  globalThis.fetch = async (url) => (url.endsWith("/outer") ? fetch("http://api.test/inner") : new Response("mocked"));
  assert.equal(await (await fetch("http://api.test/outer")).text(), "mocked");
});
