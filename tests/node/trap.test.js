import assert from "node:assert/strict";
import { test } from "node:test";
import { HoldoffError, outcome } from "holdoff";
import { assertOutcome, client, clientUnderLoad, collectGarbage, rejection, times } from "./support/client.js";
import { drop, ok, reply, serve, throttle } from "./support/server.js";

let trapsToCome = 0;

// Makes a step really trap, by giving it an engine far outside the instance's memory.
const { Instance } = WebAssembly;
WebAssembly.Instance = class {
  constructor(module, imports) {
    this.exports = { ...new Instance(module, imports).exports };
    for (const [name, run] of Object.entries(this.exports).filter(([name]) => name.startsWith("engine_"))) {
      if (name === "engine_new") continue;
      this.exports[name] = (engine, ...rest) => run(trapsToCome > 0 && trapsToCome-- ? 0x7fff_fff0 : engine, ...rest);
    }
  }
};

function trapNext(count = 1) {
  trapsToCome = count;
}

test("a trap as a call begins fails that call, unsent, and the next is served", async (t) => {
  const server = await serve(t, ok);
  const { fetch } = client();
  trapNext();
  const error = await rejection(fetch(server.url));
  assert.ok(error instanceof HoldoffError);
  assert.ok(error.cause instanceof WebAssembly.RuntimeError);
  assertOutcome(error, { reason: "engine_fault", attempts: 0, processed: "no" });
  await collectGarbage();
  assertOutcome(await fetch(server.url), { ok: true });
  assert.equal(server.requests.length, 1);
});

test("a trap on an answer still hands that answer over", async (t) => {
  const server = await serve(t, (response) => {
    trapNext();
    reply(201, {}, "made")(response);
  });
  const response = await client().fetch(server.url, { method: "POST" });
  assertOutcome(response, { reason: "engine_fault", attempts: 1, processed: "maybe", status: 201 });
  assert.equal(await response.text(), "made");
});

test("calls in flight and in the queue carry on, and none is sent twice", async (t) => {
  const held = [];
  let holding = true;
  const server = await serve(t, (response) => (holding ? held.push(response) : ok(response)));
  const { fetch } = client({ limit: { concurrency: 3 } });
  const calls = times(10, (id) => fetch(server.url, { method: "POST", body: `${id}` }).catch((error) => error));
  await server.received(3);
  trapNext();
  await rejection(fetch(server.url));
  holding = false;
  for (const [index, answer] of [ok, ok, drop].entries()) answer(held[index]);

  const reasons = (await Promise.all(calls)).map((result) => outcome(result).reason);
  assert.deepEqual(reasons.sort(), [...Array(9).fill("ok"), "unsafe_to_repeat"]);
  assert.equal(
    server.requests
      .map(({ body }) => `${body}`)
      .sort()
      .join(""),
    "0123456789",
  );
});

test("a call that is sitting out a refusal is not sent early", async (t) => {
  const server = await serve(t, throttle(60), ok);
  let victim;
  const { fetch, store } = client({
    onEvent() {
      if (victim) return;
      trapNext();
      victim = rejection(fetch(server.url));
    },
  });
  const start = store.now();
  assertOutcome(await fetch(server.url, { method: "POST" }), { ok: true, attempts: 2 });
  assertOutcome(await victim, { reason: "engine_fault" });
  assert.ok(store.now() - start >= 60_000);
  assert.equal(server.requests.length, 2);
});

test("a trap on the timer fails one call, and another store's calls never notice", async (t) => {
  const server = await serve(t, ok);
  const bystander = client();
  const { fetch, store } = client({ limit: { requests: 1, perMs: 60_000 } });
  await fetch(server.url);
  const calls = times(3, () => fetch(server.url).catch((error) => error));
  trapNext();
  store.advance(1);
  const reasons = (await Promise.all(calls)).map((result) => outcome(result).reason);
  assert.deepEqual(reasons, ["engine_fault", "ok", "ok"]);
  assertOutcome(await bystander.fetch(server.url), { ok: true });
});

test("a trap on a batch of answers loses none of them, and sends none again", async (t) => {
  const held = [];
  const server = await serve(t, (response) => held.push(response));
  const { fetch } = await clientUnderLoad(t, { limit: { concurrency: 3 } });
  const calls = times(3, (id) => fetch(server.url, { method: "POST", body: `${id}` }));
  await server.received(3);
  trapNext();
  ok(held[0]);
  await Promise.race(calls);
  for (const response of held.slice(1)) ok(response);
  for (const response of await Promise.all(calls)) assertOutcome(response, { ok: true, attempts: 1 });
  assert.equal(server.requests.length, 3);
});
