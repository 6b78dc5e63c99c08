import assert from "node:assert/strict";
import { test } from "node:test";
import { assertOutcome, client, rejection, times } from "./support/client.js";
import { deadUrl, drop, hang, ok, reply, serve, throttle } from "./support/server.js";

const create = { method: "POST", body: "new" };

test("a POST whose answer is lost is not sent again, and may have been processed", async (t) => {
  const server = await serve(t, drop, ok);
  const error = await rejection(client().fetch(server.url, create));
  assert.equal(error.message, "fetch failed");
  assertOutcome(error, { reason: "unsafe_to_repeat", processed: "maybe", attempts: 1 });
  assert.equal(server.requests.length, 1);
});

for (const method of ["POST", "post", "PATCH"]) {
  test(`a ${method} that gets a 502 is not sent again`, async (t) => {
    const server = await serve(t, reply(502), ok);
    assertOutcome(await client().fetch(server.url, { ...create, method }), { status: 502, processed: "maybe" });
    assert.equal(server.requests.length, 1);
  });
}

test("the method of a Request counts, and init's overrides it", async (t) => {
  const server = await serve(t, drop);
  const { fetch } = client();
  await rejection(fetch(new Request(server.url, create)));
  await rejection(fetch(new Request(server.url), create));
  await rejection(fetch(server.url, Object.create(create)));
  assert.deepEqual(
    server.requests.map(({ method }) => method),
    ["POST", "POST", "POST"],
  );
});

test("a POST that times out is not sent again", async (t) => {
  const server = await serve(t, hang);
  const error = await rejection(client({ timeoutMs: 50 }).fetch(server.url, create));
  assert.equal(error.name, "TimeoutError");
  assertOutcome(error, { processed: "maybe", attempts: 1 });
});

for (const [why, first, init] of [
  ["a rate limit refused it", throttle(1), create],
  ["it has an idempotency key", drop, { ...create, headers: { "Idempotency-Key": "7" } }],
  ["its caller declares it safe", drop, { ...create, holdoff: { safe: true } }],
]) {
  test(`a POST is sent again when ${why}`, async (t) => {
    const server = await serve(t, first, ok);
    assertOutcome(await client().fetch(server.url, init), { ok: true, attempts: 2, processed: "yes" });
  });
}

test("a GET that its caller declares unsafe goes once", async (t) => {
  const server = await serve(t, drop, ok);
  assertOutcome(await rejection(client().fetch(server.url, { holdoff: { safe: false } })), { attempts: 1 });
});

test("a POST that made no connection is tried again, and was not processed", async (t) => {
  const error = await rejection(client({ retries: 2 }).fetch(await deadUrl(t), create));
  assert.equal(error.cause.code, "ECONNREFUSED");
  assertOutcome(error, { attempts: 3, processed: "no" });
});

test("one address of a host that got further than connecting makes the whole attempt unsafe", async () => {
  const failing = (...codes) => {
    const errors = codes.map((code) => Object.assign(new Error(code), { code }));
    const fetch = () => Promise.reject(new TypeError("fetch failed", { cause: new AggregateError(errors) }));
    return rejection(client({ fetch, retries: 1 }).fetch("http://api.test", create));
  };
  assertOutcome(await failing("ECONNREFUSED", "ECONNREFUSED"), { attempts: 2, processed: "no" });
  assertOutcome(await failing("ECONNREFUSED", "ECONNRESET"), { attempts: 1, processed: "maybe" });
});

for (const thrown of [new RangeError("a bug"), "text", undefined]) {
  test(`an unrecognised exception (${thrown}) is handed back and never retried`, async () => {
    let attempts = 0;
    const { fetch } = client({
      fetch() {
        attempts++;
        throw thrown;
      },
    });
    assert.equal(await rejection(fetch("http://api.test")), thrown);
    assert.equal(attempts, 1);
  });
}

test("140 creates, with every tenth answer lost, make no duplicate", async (t) => {
  const server = await serve(t, (response) => (server.requests.length % 10 === 0 ? drop : ok)(response));
  const { fetch } = client();
  const results = await Promise.allSettled(times(140, (id) => fetch(server.url, { method: "POST", body: `${id}` })));
  assert.equal(server.requests.length, 140);
  assert.equal(new Set(server.requests.map(({ body }) => `${body}`)).size, 140);
  assert.equal(results.filter(({ status }) => status === "rejected").length, 14);
});
