import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { createFetch, memoryStore } from "holdoff";
import { assertOutcome, node, rejection, times } from "./support/client.js";
import { ok, reply, serve, throttle } from "./support/server.js";

const IMPORT = 'import { createFetch, outcome } from "holdoff"; const fetch = createFetch({ timeoutMs: 600_000 });';

async function printed(source, env) {
  const { code, stdout, stderr } = await node(["--input-type=module", "-e", IMPORT + source], { env });
  assert.deepEqual({ code, stderr }, { code: 0, stderr: "" });
  return stdout.trim();
}

test("require() gives the same modules as import, with no warning", async () => {
  const source = `for (const name of ["holdoff", "holdoff/file", "holdoff/redis", "holdoff/testing"]) {
    const required = require(name);
    import(name).then((imported) => console.log(Object.keys(imported).every((key) => imported[key] === required[key])));
  }`;
  assert.deepEqual(await node(["-e", source]), { code: 0, stdout: "true\n".repeat(4), stderr: "" });
});

test("a waiting call keeps the process alive", async () => {
  const source = `const answers = [new Response("served"), new Response("", { status: 429, headers: { "retry-after": "1" } })];
    createFetch({ fetch: async () => answers.pop() })("http://api.test").then(({ status }) => console.log(status));`;
  assert.equal(await printed(source), "200");
});

test("an idle holdoff does not, whatever it has learnt", async (t) => {
  const limit = { "x-ratelimit-limit": 5, "x-ratelimit-remaining": 0, "x-ratelimit-reset": 900 };
  const servers = [await serve(t, reply(200, limit)), await serve(t, throttle(900))];
  const calls = servers.map(({ url }) => `await (await fetch("${url}")).text();`).join("");
  assert.doesNotMatch(await printed(`${calls} console.log(process.getActiveResourcesInfo());`), /Timeout/);
});

test("a queue has one timer, however long it is", async (t) => {
  const fetch = createFetch({
    store: memoryStore(),
    limit: { requests: 1, perMs: 60_000 },
    fetch: async () => new Response(),
  });
  await fetch("http://api.test");
  const [started, cleared] = ["setTimeout", "clearTimeout"].map((name) => t.mock.method(globalThis, name).mock);
  const controller = new AbortController();
  const calls = times(1000, () => rejection(fetch("http://api.test", { signal: controller.signal })));
  assert.equal(started.callCount() - cleared.calls.filter((call) => call.arguments[0]).length, 1);
  controller.abort();
  await Promise.all(calls);
});

test("clients share the process's memory unless given their own", async (t) => {
  delete process.env.HOLDOFF_STORE;
  const server = await serve(t, throttle(3600), ok);
  await createFetch()(server.url);
  assertOutcome(await rejection(createFetch()(server.url)), { attempts: 0 });
  assertOutcome(await createFetch({ store: memoryStore() })(server.url), { ok: true });
});

test("HOLDOFF_STORE names a folder through which processes share, until one resets it", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "holdoff-test-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const server = await serve(t, throttle(3600), ok);
  const env = { HOLDOFF_STORE: folder };
  const call = `console.log(outcome(await fetch("${server.url}").catch((error) => error)).status);`;
  const limits = "const { store, limits } = await fetch.limits(); console.log(store, limits.length);";

  assert.equal(await printed(call, env), "429");
  assert.equal(await printed(call, env), "null");
  assert.equal(await printed(limits, env), `file:${folder} 1`);
  assert.equal(await printed(limits, { HOLDOFF_STORE: " Memory " }), "memory 0");
  await printed("await fetch.reset();", env);
  assert.equal(await printed(call, env), "200");
});
