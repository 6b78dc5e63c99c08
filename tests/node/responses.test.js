import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { assertOutcome, client, collectGarbage, rejection } from "./support/client.js";
import { endless, hang, ok, reply, serve } from "./support/server.js";

const JSON_TYPE = { "content-type": "application/json" };
const SPENT = { error: { code: "insufficient_quota", message: "Check your plan and billing details." } };

test("a success is the transport's own response, untouched", async () => {
  let pulls = 0;
  const served = new Response(new ReadableStream({ pull: () => pulls++ }, { highWaterMark: 0 }));
  const { body } = served;
  const response = await client({ fetch: async () => served }).fetch("http://api.test");
  assert.equal(response, served);
  assert.equal(response.body, body);
  assert.equal(pulls, 0);
});

test("when retries run out, the caller gets the last response, unread and whole", async (t) => {
  const server = await serve(t, (response) => reply(503, {}, `attempt ${server.requests.length}`)(response));
  const response = await client({ retries: 2 }).fetch(`${server.url}/path`);
  assertOutcome(response, { reason: "retries_exhausted", attempts: 3, status: 503 });
  assert.equal(response.url, `${server.url}/path`);
  assert.equal(await response.text(), "attempt 3");
});

test("a body that decided the verdict can still be read, even after a garbage collection", async (t) => {
  const server = await serve(t, reply(429, JSON_TYPE, SPENT));
  const response = await client().fetch(server.url);
  assertOutcome(response, { reason: "quota_spent", code: "insufficient_quota", attempts: 1 });
  await collectGarbage();
  assert.equal(response.bodyUsed, false);
  assert.deepEqual(await response.json(), SPENT);
});

test("a compressed body that comes in pieces decides the verdict", async (t) => {
  const packed = gzipSync(JSON.stringify(SPENT));
  const server = await serve(t, (response) => {
    response.writeHead(429, { ...JSON_TYPE, "content-encoding": "gzip" });
    response.write(packed.subarray(0, 20), () => response.end(packed.subarray(20)));
  });
  assertOutcome(await client().fetch(server.url), { reason: "quota_spent" });
});

test("a huge error body reaches the caller whole", async (t) => {
  const body = "é".repeat(10_000_000);
  const server = await serve(t, reply(429, { ...JSON_TYPE, "retry-after": 3600 }, body));
  assert.ok((await (await client().fetch(server.url)).text()) === body);
});

test("an endless error body is read only so far, and its connection is closed for the retry", async (t) => {
  const sent = { bytes: 0 };
  const server = await serve(t, endless(429, JSON_TYPE, sent), ok);
  assertOutcome(await client().fetch(server.url), { ok: true, attempts: 2 });
  await server.requests[0].closed;
  assert.ok(sent.bytes < 64e6, `${sent.bytes} bytes were taken`);
});

test("cancelling a body that was looked at closes its connection", async (t) => {
  const server = await serve(t, endless(429, { ...JSON_TYPE, "retry-after": 3600 }));
  const response = await client().fetch(server.url);
  assert.equal(response.status, 429);
  await response.body.cancel();
  await server.requests[0].closed;
});

test("an error body that stalls holds the call for a bounded time, and its rest still arrives", async (t) => {
  let end;
  const server = await serve(t, (response) => {
    response.writeHead(429, { ...JSON_TYPE, "retry-after": 3600 }).write('{"half":');
    end = () => response.end("true}");
  });
  const response = await client().fetch(server.url);
  end();
  assert.deepEqual(await response.json(), { half: true });
});

test("an error body that breaks off is retried by its status", async (t) => {
  const breakOff = (response) => response.writeHead(429, JSON_TYPE).write("{", () => response.destroy());
  const server = await serve(t, breakOff, ok);
  assertOutcome(await client().fetch(server.url), { ok: true, attempts: 2 });
});

test("a response that will be retried is read before the wait, which frees its connection", async () => {
  let drained = false;
  const chunks = [new Uint8Array(1000), new Uint8Array(1000)];
  const pull = (body) => {
    drained = chunks.length === 0;
    return drained ? body.close() : body.enqueue(chunks.pop());
  };
  const refusal = new Response(new ReadableStream({ pull }, { highWaterMark: 0 }), { status: 503 });
  const answers = [() => refusal, () => new Response(`${drained}`)];
  const response = await client({ fetch: async () => answers.shift()() }).fetch("http://api.test");
  assert.equal(await response.text(), "true");
});

test("a discarded body that is a Node stream, as node-fetch gives, is closed", async () => {
  const body = new Readable({ read: hang });
  const answers = [{ status: 503, headers: new Headers(), body }, new Response()];
  assertOutcome(await client({ fetch: async () => answers.shift() }).fetch("http://api.test"), { ok: true });
  assert.ok(body.destroyed);
});

test("an attempt that gets no headers in time is closed and tried again", async (t) => {
  const server = await serve(t, hang, ok);
  assertOutcome(await client({ timeoutMs: 1000 }).fetch(server.url), { ok: true, attempts: 2 });
  await server.requests[0].closed;
});

test("the timeout holds for a wrapped fetch that ignores its signal", async () => {
  const { fetch } = client({ timeoutMs: 10, retries: 1, fetch: () => new Promise(hang) });
  const error = await rejection(fetch("http://api.test"));
  assert.equal(error.name, "TimeoutError");
  assertOutcome(error, { attempts: 2 });
});

for (const option of ["timeoutMs", "deadlineMs"]) {
  test(`${option} does not cut a streamed body`, async (t) => {
    let end;
    const server = await serve(t, (response) => {
      response.write("first ");
      end = () => response.end("last");
    });
    const response = await client({ [option]: 1000 }).fetch(server.url);
    await sleep(1100);
    end();
    assert.equal(await response.text(), "first last");
  });
}

test("the deadline ends an attempt in flight", async (t) => {
  const server = await serve(t, hang);
  assertOutcome(await rejection(client({ deadlineMs: 100 }).fetch(server.url)), { reason: "deadline", attempts: 1 });
});

test("a URL that is not HTTP, or not a URL, gets what bare fetch gives", async () => {
  const { fetch } = client();
  assert.equal(await (await fetch("data:,plain")).text(), "plain");
  await assert.rejects(fetch("no scheme"), TypeError);
  const relative = await client({ fetch: async (url) => new Response(url) }).fetch("/for/a/framework");
  assert.equal(await relative.text(), "/for/a/framework");
});
