import assert from "node:assert/strict";
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { node } from "./support/client.js";

async function assertGrowsUnder(megabytes, ...job) {
  const { code, stdout, stderr } = await node(["tests/node/support/memory-job.js", ...job]);
  assert.equal(code, 0, stderr);
  assert.ok(Number.parseInt(stdout, 10) < megabytes * 1e6, `grew by ${stdout.trim()} bytes`);
}

for (const job of [
  "a million calls",
  "100,000 hosts",
  "100,000 keys",
  "100,000 paths",
  "100,000 timed calls on one signal",
  "50,000 signals",
]) {
  test(`memory is bounded over ${job}`, () => assertGrowsUnder(5, job));
}

for (const job of ["a file", "a stream", "a body factory", "a Request made from a stream", "a form with a file"]) {
  test(`memory is flat while 256 MB is sent as ${job}`, async (t) => {
    const folder = mkdtempSync(join(tmpdir(), "holdoff-test-"));
    t.after(() => rmSync(folder, { recursive: true }));
    const file = join(folder, "large.bin");
    writeFileSync(file, "");
    truncateSync(file, 2 ** 28);
    await assertGrowsUnder(32, job, file);
  });
}

test("past 250,000 calls, the next is refused at once, and the queue is unharmed", async () => {
  const { code, stdout, stderr } = await node(["tests/node/support/full-queue.js"]);
  assert.equal(code, 0, stderr);
  const { message, ...rest } = JSON.parse(stdout);
  assert.match(message, /was not sent: the queue is full/);
  assert.deepEqual(rest, { reason: "queue_full", hasRetryAt: true, served: 250_000 });
});
