import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";
import { createFetch, memoryStore, outcome } from "holdoff";
import { assertOutcome, client, collectGarbage, rejection, times } from "./support/client.js";
import { endless, hang, ok, reply, serve, throttle } from "./support/server.js";

const timers = () => process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length;

function cancellable() {
  const controller = new AbortController();
  const reason = new Error("gave up");
  return { signal: controller.signal, reason, abort: () => controller.abort(reason) };
}

test("a call that is cancelled already is not sent", async () => {
  const { signal, reason, abort } = cancellable();
  abort();
  assert.equal(await rejection(client({ fetch: assert.fail }).fetch("http://api.test", { signal })), reason);
  assertOutcome(reason, { reason: "cancelled", attempts: 0, processed: "no" });
});

test("a call cancelled in the queue is never sent, and the queue moves on", async (t) => {
  const server = await serve(t, ok);
  const { fetch } = client({ limit: { concurrency: 1 } });
  const { signal, reason, abort } = cancellable();
  const calls = [fetch(`${server.url}/a`), rejection(fetch(`${server.url}/b`, { signal })), fetch(`${server.url}/c`)];
  abort();
  assert.equal((await Promise.all(calls))[1], reason);
  assertOutcome(reason, { attempts: 0, processed: "no" });
  assert.deepEqual(
    server.requests.map(({ url }) => url),
    ["/a", "/c"],
  );
});

for (const options of [{}, { timeoutMs: 60_000 }]) {
  const name = JSON.stringify(options);

  test(`a call cancelled in flight closes its connection, and frees its turn: ${name}`, async (t) => {
    const server = await serve(t, hang, ok);
    const { fetch } = client({ ...options, limit: { concurrency: 1 } });
    const { signal, reason, abort } = cancellable();
    const call = rejection(fetch(new Request(server.url, { method: "POST", signal })));
    await server.received(1);
    abort();
    assert.equal(await call, reason);
    assertOutcome(reason, { reason: "cancelled", attempts: 1, processed: "maybe" });
    await server.requests[0].closed;
    assertOutcome(await fetch(server.url), { ok: true });
  });

  test(`the signal still reaches the body after the call has ended: ${name}`, async (t) => {
    const server = await serve(t, (response) => response.write("start"));
    const { signal, abort } = cancellable();
    const text = (await client(options).fetch(server.url, { signal })).text();
    await collectGarbage();
    abort();
    await assert.rejects(text);
    await server.requests[0].closed;
  });

  test(`an abort after an error body was looked at closes it, and harms nothing: ${name}`, async (t) => {
    const server = await serve(t, endless(429, { "retry-after": 3600 }));
    const { signal, abort } = cancellable();
    const response = await client(options).fetch(server.url, { signal });
    abort();
    await server.requests[0].closed;
    await assert.rejects(response.text());
  });

  test(`a shared signal gains no listener and causes no warning: ${name}`, async (t) => {
    const warn = t.mock.method(process, "emitWarning");
    const server = await serve(t, throttle(1), reply(503), ok);
    const { fetch } = client(options);
    const { signal } = cancellable();
    await Promise.all(times(100, async () => (await fetch(server.url, { signal })).text()));
    assert.equal(getEventListeners(signal, "abort").length, 0);
    assert.equal(warn.mock.callCount(), 0);
  });
}

test("a call cancelled while its error body is looked at ends at once", async (t) => {
  const server = await serve(t, (response) =>
    response.writeHead(429, { "content-type": "application/json" }).write("{"),
  );
  const { signal, reason, abort } = cancellable();
  const { fetch } = client({ fetch: (...args) => globalThis.fetch(...args).finally(() => setImmediate(abort)) });
  assert.equal(await rejection(fetch(server.url, { signal })), reason);
  await server.requests[0].closed;
});

for (const [body, answer] of Object.entries({ short: throttle(100), endless: endless(429, { "retry-after": 100 }) })) {
  test(`a call cancelled in its wait, with a ${body} refusal in hand, leaves no timer or connection`, async (t) => {
    const server = await serve(t, answer);
    const { signal, reason, abort } = cancellable();
    const before = timers();
    const fetch = createFetch({ store: memoryStore(), onEvent: ({ type }) => type === "retry" && setImmediate(abort) });
    assert.equal(await rejection(fetch(server.url, { signal })), reason);
    await server.requests[0].closed;
    await new Promise(setImmediate);
    assert.equal(timers(), before);
    assert.equal(server.requests.length, 1);
  });
}

test("a wrapped fetch that ignores its signal does not hold the caller, and its late response is closed", async () => {
  let answer;
  const { fetch } = client({ fetch: () => new Promise((resolve) => (answer = resolve)) });
  const { signal, reason, abort } = cancellable();
  const call = rejection(fetch("http://api.test", { signal }));
  abort();
  assert.equal(await call, reason);
  await new Promise((cancel) => answer(new Response(new ReadableStream({ cancel }))));
});

test("one signal ends a whole queue, and its reason never hides a call that was sent", async (t) => {
  const server = await serve(t, hang);
  const { fetch } = client({ limit: { concurrency: 1 } });
  const { signal, reason, abort } = cancellable();
  const calls = times(2000, () => rejection(fetch(server.url, { method: "POST", signal })));
  await server.received(1);
  abort();
  assert.deepEqual(new Set(await Promise.all(calls)), new Set([reason]));
  assert.equal(outcome(reason).processed, "maybe");
  assert.equal(server.requests.length, 1);
});

test("AbortSignal.timeout fires though nothing else holds it, and is not retried", async (t) => {
  const server = await serve(t, hang);
  const call = rejection(client().fetch(server.url, { signal: AbortSignal.timeout(500) }));
  await collectGarbage();
  const error = await call;
  assert.equal(error.name, "TimeoutError");
  assertOutcome(error, { reason: "cancelled", attempts: 1 });
});
