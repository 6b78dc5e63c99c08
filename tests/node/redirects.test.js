import assert from "node:assert/strict";
import { test } from "node:test";
import { assertOutcome, client, rejection } from "./support/client.js";
import { deadUrl, ok, reply, serve, throttle } from "./support/server.js";

const create = { method: "POST", body: "new" };
const redirect = (status, location) => reply(status, { location });

test("a POST answered 303 to a dead target is not sent again", async (t) => {
  const server = await serve(t, redirect(303, await deadUrl(t)));
  const error = await rejection(client().fetch(server.url, create));
  assert.equal(error.cause.code, "ECONNREFUSED");
  assertOutcome(error, { attempts: 1, processed: "maybe" });
  assert.equal(server.requests.length, 1);
});

test("nor when the server that redirects to itself goes down", async (t) => {
  const server = await serve(t, (response) => {
    response.writeHead(303, { location: "/created", connection: "close" }).end(server.close);
  });
  assertOutcome(await rejection(client().fetch(server.url, create)), { attempts: 1, processed: "maybe" });
});

test("nor when the target throttles", async (t) => {
  const server = await serve(t, redirect(303, "/created"), throttle(1), ok);
  const response = await client().fetch(server.url, create);
  assertOutcome(response, { status: 429, attempts: 1, processed: "maybe" });
  assert.equal(server.requests.length, 2);
});

test("a GET is tried again from its start when the target throttles", async (t) => {
  const server = await serve(t, redirect(302, "/there"), throttle(1), redirect(302, "/there"), ok);
  assertOutcome(await client().fetch(server.url), { ok: true, attempts: 2 });
});

/** What the caller and the target see of a redirect. */
async function observe(send, first, target, args) {
  const response = await send(...args(first.url));
  const { status, url, redirected } = response;
  const { method, url: path, headers, body } = target.requests.at(-1);
  return [status, url, redirected, response.clone().redirected, await response.text(), method, path, headers, body];
}

for (const status of [301, 302, 303, 307, 308]) {
  test(`a ${status} is followed as bare fetch follows it`, async (t) => {
    const location = Buffer.from("/blå?x=1#end").toString("latin1");
    const answer = (response, { url }) => {
      if (url === "/same") redirect(status, location)(response);
      else if (url === "/other") redirect(status, `${other.url}/same`)(response);
      else ok(response);
    };
    const server = await serve(t, answer);
    const other = await serve(t, answer);
    const headers = { authorization: "Bearer key", cookie: "a=b", "content-language": "da", "x-own": "1" };
    for (const [path, target] of Object.entries({ "/same": server, "/other": other })) {
      for (const args of [
        (url) => [url + path, { ...create, headers }],
        (url) => [url + path, { ...create, method: "PATCH", headers }],
        (url) => [new Request(url + path, { ...create, headers })],
      ]) {
        assert.deepEqual(
          await observe(client().fetch, server, target, args),
          await observe(fetch, server, target, args),
        );
      }
    }
  });
}

test("the caller's own redirect mode holds", async (t) => {
  const server = await serve(t, redirect(303, "/created"));
  const { fetch } = client();
  assert.equal((await fetch(server.url, { ...create, redirect: "manual" })).status, 303);
  assert.equal((await fetch(new Request(server.url, { ...create, redirect: "manual" }))).status, 303);
  await assert.rejects(fetch(server.url, { ...create, redirect: "error" }), TypeError);
  assert.equal(server.requests.length, 3);
});

test("a redirect with no target is the response", async (t) => {
  const server = await serve(t, reply(303));
  assert.equal((await client().fetch(server.url, create)).status, 303);
});

for (const [what, answer, body] of [
  ["to another scheme", redirect(303, "data:,injected"), "new"],
  ["to no URL", redirect(303, "http://"), "new"],
  ["that needs a stream again", redirect(307, "/again"), new Blob(["new"]).stream()],
]) {
  test(`a redirect ${what} fails as in bare fetch`, async (t) => {
    const server = await serve(t, answer);
    await assert.rejects(client().fetch(server.url, { ...create, body, duplex: "half" }), TypeError);
    assert.equal(server.requests.length, 1);
  });
}

test("where redirects cannot be watched, a refused connection proves nothing", async (t) => {
  const server = await serve(t, redirect(303, await deadUrl(t)));
  const error = await rejection(client().fetch(server.url, { ...create, integrity: "sha256-AAAA" }));
  assertOutcome(error, { attempts: 1, processed: "maybe" });
});
