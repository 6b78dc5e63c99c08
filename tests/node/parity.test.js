// The case files that Rust, PHP and Python also run.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { explain } from "holdoff";
import { wasm } from "../../pkg-js/engine/wasm.js";
import { served } from "../../pkg-js/outcome.js";
import { root } from "./support/client.js";

const cases = (file) => readFileSync(`${root}/tests/cases/${file}`, "utf8").trim().split("\n").map(JSON.parse);

function assertVerdict({ id, now, request, response, transport_error: error, expect }, profile) {
  const got = explain({ request, response, error, now: Date.parse(now), profile });
  const said = `${id}: ${JSON.stringify(got)}`;
  for (const key of ["action", "limit", "remaining"]) assert.equal(got[key], expect[key] ?? got[key], said);
  const reset = got.limit === null ? (got.resetInMs ?? got.waitMs) : got.resetInMs;
  for (const [ms, least] of [
    [got.waitMs, expect.min_wait_ms],
    [reset, expect.reset_in_ms],
  ]) {
    if (typeof least === "number") assert.ok(ms !== null && ms >= least && ms <= least + 1000, said);
  }
  if (expect.action === "retry" && typeof expect.min_wait_ms !== "number") assert.ok(!got.waitMs, said);
}

for (const file of ["responses.jsonl", "responses-more.jsonl"]) {
  test(`each answer in ${file} gets its verdict`, () => {
    for (const each of cases(file)) assertVerdict(each);
  });
}

test("those that need no profile get it under the generic rules too", () => {
  for (const each of cases("responses.jsonl")) if (!each.needs_profile) assertVerdict(each, "generic");
});

/** The arguments of the engine's method for each input. */
const ARGUMENTS = {
  open: ({ client, options, context }) => [client, JSON.stringify(options ?? null), context === "browser"],
  close: ({ client }) => [client],
  begin: (it) => [it.call, it.client, it.method, it.url, it.headers, JSON.stringify(it.options), it.oneShot, it.listen],
  requestBody: ({ call, body }) => [call, body],
  answered: ({ call, status, headers, redirected }) => [call, status, headers, redirected],
  responseBody: ({ call, body }) => [call, body],
  failed: ({ call, error, redirected }) => [call, error, redirected],
  cancel: ({ call }) => [call],
  swapped: ({ exchange, swapped, value, now }) => [exchange, swapped, value, now],
  storeFailed: ({ exchange }) => [exchange],
  limits: () => [],
  reset: () => [],
};

function step(engines, { engine: name, now, wall, inputs }) {
  for (const [[kind, fields]] of inputs.map(Object.entries)) {
    for (const { key, value, now } of fields.stored ?? []) engines[name].stored(key, value, now);
    if (kind === "start") engines[name] = new (wasm().Engine)(fields.shared, fields.seed);
    else engines[name][kind](...ARGUMENTS[kind](fields));
  }
  const outputs = [];
  const finite = (ms) => (ms === Infinity ? null : ms);
  const wakeAt = engines[name].step(now, wall, {
    onSend: (call, attempt, ms, repeatable) =>
      outputs.push({ send: { call, attempt, timeoutMs: finite(ms), repeatable } }),
    onServed: (call, ...rest) => outputs.push({ finish: { call, outcome: served(...rest), message: "" } }),
    onOutput: (output) => outputs.push(output),
  });
  return { outputs, wakeAt: finite(wakeAt) };
}

for (const { name, steps } of cases("traces.jsonl")) {
  test(`the trace "${name}" has the same decisions and waits`, () => {
    const engines = {};
    for (const { request, response } of steps) assert.deepEqual(step(engines, request), response);
  });
}
