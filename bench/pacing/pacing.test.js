// The benchmark's figures are only as good as its least times and its counts.
import assert from "node:assert/strict";
import { test } from "node:test";
import { limiters, take } from "../../examples/mock/limiters/index.js";
import { clients } from "./clients/index.js";
import { counts } from "./figures.js";
import { leastTime } from "./least-time.js";
import { rows } from "./rows.js";
import { runTrial } from "./trial.js";
import { verdict } from "./verdict.js";

const EPOCH = 1_800_000_000_000;
const named = (list, name) => list.find((each) => each.name === name);
const callsOf = (length) => Array.from({ length }, (_, id) => ({ id, lane: 0, process: 0 }));

for (const [name, allowed] of Object.entries({
  fixed: [true, true, false, true, true, false],
  "first-request": [true, true, false, false, true, true],
  sliding: [true, true, false, false, true, false],
  bucket: [true, true, false, true, true, false],
})) {
  test(`the ${name} limiter gives turns back when its kind does`, () => {
    const limiter = limiters[name]({ limit: 2, windowMs: 1000 });
    const times = [500, 800, 900, 1000, 1500, 1600];
    assert.deepEqual(
      times.map((ms) => take(limiter, EPOCH + ms).allowed),
      allowed,
    );
  });
}

test("the least time is what arithmetic gives", () => {
  const least = (name) => leastTime(named(rows, name), { startAt: EPOCH + 500, calls: callsOf(290) });
  // The tenth window opens after nine, and its answers have 20 ms to travel.
  assert.equal(least("fixed"), 9 * 2000 - 500 + 20);
  assert.equal(least("sliding"), 20 + 9 * 2000 + 20);
  assert.equal(Math.round(least("bucket")), Math.round(20 + (260 * 2000) / 30 + 20));
});

test("inside a stated wait, only another call already on the wire is not early", () => {
  const refusal = { at: 0, id: 0, status: 429, waitMs: 1000 };
  const trial = { row: named(rows, "fixed"), setting: { calls: callsOf(2) } };
  const early = (at, id) => counts({ ...trial, arrivals: [refusal, { at, id }] }).early;
  assert.deepEqual([early(30, 1), early(30, 0), early(999, 1), early(1000, 0)], [0, 1, 1, 0]);
});

test("every client gets through a small job, and the server counts it", { concurrency: 3 }, async (t) => {
  const small = { calls: 20, limits: [{ kind: limiters.bucket, limit: 15, windowMs: 1000 }] };
  const trials = clients.map((client, nth) => {
    const row = { ...named(rows, ["bucket", "express", "nginx"][nth % 3]), ...small };
    return t.test(`${client.name} on ${row.name}`, async () => {
      const trial = await runTrial(row, client, 1);
      assert.equal(trial.endings.length, 20);
      assert.equal(counts(trial).served, trial.endings.filter((ending) => ending.ok).length);
      assert.match(verdict(trial, [trial]).text, /^[\d.]+%, [\d.]+×/);
    });
  });
  await Promise.all(trials);
});
