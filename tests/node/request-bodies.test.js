import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { test } from "node:test";
import { assertOutcome, client, collectGarbage, rejection } from "./support/client.js";
import { ok, serve, throttle } from "./support/server.js";

const TEXT = "søren=\u{1f980}";
const bytes = () => new TextEncoder().encode(TEXT);
const webStream = () => new Blob([TEXT]).stream();
const post = (body) => ({ method: "POST", body, duplex: "half" });

function form() {
  const data = new FormData();
  data.append('a "name"\n', "one\ntwo\r\nthree\r");
  data.append("file", new File([Uint8Array.of(0, 13, 10, 255)], 'sø"ren\n.bin', { type: "image/png" }));
  data.append("blob", new Blob([TEXT]));
  return data;
}

/** What must be the same in each attempt. */
const onTheWire = ({ method, url, headers, body }) => ({ method, url, headers, body });

const REPLAYABLE = {
  "a string": (url) => [url, post(TEXT)],
  "a view of part of a buffer": (url) => [url, post(new DataView(bytes().buffer, 2, 5))],
  "a pooled Buffer": (url) => [url, post(Buffer.from(TEXT))],
  "an ArrayBuffer": (url) => [url, post(bytes().buffer)],
  "a Blob": (url) => [url, post(new Blob([TEXT], { type: "text/x-test" }))],
  URLSearchParams: (url) => [url, post(new URLSearchParams({ q: TEXT }))],
  "a Request": (url) => [new Request(url, { ...post(TEXT), headers: { "x-own": "1" } })],
  "a Request with no body": (url) => [new Request(url, { method: "DELETE" })],
  "a Request whose body init replaces": (url) => [new Request(url, post("old")), { body: TEXT }],
};

for (const [kind, make] of Object.entries(REPLAYABLE)) {
  test(`each attempt with ${kind} is what bare fetch sends`, async (t) => {
    const server = await serve(t, throttle(1), throttle(1), ok);
    assertOutcome(await client().fetch(...make(server.url)), { ok: true, attempts: 3 });
    await fetch(...make(server.url));
    const bare = onTheWire(server.requests.pop());
    assert.deepEqual(server.requests.map(onTheWire), [bare, bare, bare]);
  });
}

for (const [kind, make] of Object.entries({
  FormData: (url) => [url, post(form())],
  "a Request of FormData": (url) => [new Request(url, post(form()))],
})) {
  test(`${kind} has the same bytes in each attempt, and but for the boundary those of bare fetch`, async (t) => {
    const server = await serve(t, throttle(1), ok);
    await client().fetch(...make(server.url));
    await fetch(...make(server.url));
    const [first, second, bare] = server.requests;
    assert.deepEqual(onTheWire(second), onTheWire(first));
    const withoutBoundary = ({ headers, body }) =>
      body.toString("latin1").replaceAll(headers["content-type"].split("boundary=")[1], "").trimEnd();
    assert.equal(withoutBoundary(first), withoutBoundary(bare));
  });
}

test("a Request keeps its referrer in each attempt", async (t) => {
  const server = await serve(t, throttle(1), ok);
  const referrer = `${server.url}/from`;
  await client().fetch(new Request(server.url, { ...post(TEXT), referrer }));
  assert.deepEqual(
    server.requests.map(({ headers }) => headers.referer),
    [referrer, referrer],
  );
});

test("what the caller changes after the call reaches no attempt", async (t) => {
  const server = await serve(t, throttle(1), ok);
  const url = new URL("/first", server.url);
  const init = { ...post(bytes()), headers: new Headers({ "x-turn": "first" }) };
  const call = client().fetch(url, init);
  url.pathname = "/second";
  init.body.fill(0);
  init.headers.set("x-turn", "second");
  init.method = "PUT";
  await call;
  const sent = server.requests.map(({ method, url, headers, body }) => [method, url, headers["x-turn"], `${body}`]);
  assert.deepEqual(sent, Array(2).fill(["POST", "/first", "first", TEXT]));
});

for (const [kind, make] of Object.entries({
  "a web stream": (url) => [url, post(webStream())],
  "a Node stream": (url) => [url, post(Readable.from([bytes()]))],
  "an async iterator": (url) => [url, post(webStream().values())],
  "a Request made from a stream": (url) => [new Request(url, post(webStream()))],
})) {
  test(`${kind} is sent once and whole, and the outcome says why`, async (t) => {
    const server = await serve(t, throttle(1), ok);
    assertOutcome(await client().fetch(...make(server.url)), { reason: "not_replayable", status: 429, attempts: 1 });
    assert.deepEqual(
      server.requests.map(({ body }) => `${body}`),
      [TEXT],
    );
  });
}

for (const [kind, factory] of Object.entries({ plain: webStream, async: async () => webStream() })) {
  test(`a ${kind} body factory makes a stream for each attempt`, async (t) => {
    const server = await serve(t, throttle(1), ok);
    await client().fetch(server.url, { method: "POST", body: factory });
    assert.deepEqual(
      server.requests.map(({ body }) => `${body}`),
      [TEXT, TEXT],
    );
  });
}

test("a body factory's exception ends the call, and frees its turn", async (t) => {
  const server = await serve(t, ok);
  const { fetch } = client({ limit: { concurrency: 1 } });
  const fault = new Error("no such file");
  assert.equal(await rejection(fetch(server.url, { method: "PUT", body: () => Promise.reject(fault) })), fault);
  assertOutcome(await fetch(server.url), { ok: true });
});

test("a wrapped fetch that reads only its Request finds the body there each time", async () => {
  const bodies = [];
  const { fetch } = client({
    async fetch(request) {
      bodies.push(await request.text());
      await collectGarbage();
      return new Response("", { status: bodies.length < 3 ? 429 : 200 });
    },
  });
  await fetch(new Request("http://api.test", post(TEXT)));
  assert.deepEqual(bodies, [TEXT, TEXT, TEXT]);
});

test("a used Request is refused, as by bare fetch", async () => {
  const request = new Request("http://api.test", post(TEXT));
  await request.text();
  await assert.rejects(client({ fetch: assert.fail }).fetch(request), TypeError);
});

test("a profile that scopes limits by a field of the body sees it, and the body is still sent", async () => {
  for (const wrap of [(text) => text, (text) => Buffer.from(text), (text) => new Blob([text])]) {
    for (const asRequest of [false, true]) {
      const { fetch } = client({
        profile: "openai",
        async fetch(input, init) {
          const { model } = await new Request(input, init).json();
          return new Response("", model === "spent" ? { status: 429, headers: { "retry-after": "3600" } } : {});
        },
      });
      const ask = (model) => {
        const call = ["http://api.test/v1/chat/completions", post(wrap(JSON.stringify({ model })))];
        return asRequest ? fetch(new Request(...call)) : fetch(...call);
      };
      await ask("spent");
      assertOutcome(await rejection(ask("spent")), { attempts: 0 });
      assertOutcome(await ask("fresh"), { ok: true });
    }
  }
});
