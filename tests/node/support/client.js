import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { setImmediate } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { createFetch, outcome } from "holdoff";
import { testStore } from "holdoff/testing";

export const root = fileURLToPath(new URL("../../..", import.meta.url));

/** A client on a virtual clock, with the events that it has had. */
export function client(options = {}) {
  const store = testStore();
  const events = [];
  return { fetch: createFetch({ store, onEvent: (event) => events.push(event), ...options }), store, events };
}

/** A client that has just had many answers `gapMs` apart. Its clock then stands, but for the waits that it skips. */
export async function clientUnderLoad(t, { fetch = globalThis.fetch, ...options }, gapMs = 0.1) {
  let now = 0;
  t.mock.method(performance, "now", () => now);
  let send = async () => new Response();
  const made = client({ ...options, fetch: (input, init) => send(input, init) });
  for (let call = 0; call < 100; call++, now += gapMs) await made.fetch("http://127.0.0.1/earlier");
  send = fetch;
  return made;
}

export function rejection(promise) {
  return promise.then(
    () => assert.fail("the call did not reject"),
    (error) => error,
  );
}

export function assertOutcome(result, expected) {
  const ended = outcome(result);
  assert.ok(ended, `no outcome for ${result}`);
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, ended[key]])), expected);
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Runs Node in the package's root, and gives its exit code and output. */
export function node(args, { env, input } = {}) {
  return new Promise((resolve) => {
    const options = { cwd: root, env: { ...process.env, HOLDOFF_STORE: "", ...env }, timeout: 240_000 };
    const child = execFile(process.execPath, args, options, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
    child.stdin.on("error", () => {}).end(input);
  });
}

/** Collects garbage, and lets finalizers run. */
export async function collectGarbage() {
  setFlagsFromString("--expose-gc");
  const gc = runInNewContext("gc");
  for (let round = 0; round < 3; round++) {
    await setImmediate();
    gc();
  }
  await setImmediate();
}
