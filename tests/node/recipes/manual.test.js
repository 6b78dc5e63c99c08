// Runs every JavaScript sample of the manual as a program of its own.
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { listen } from "../../../examples/mock/listen.js";
import { run, start } from "./support/run.js";
import { PROJECT, ROOT, samplesIn, save } from "./support/samples.js";
import { serveInTurn, success } from "./support/scripted.js";

const REROUTE = join(import.meta.dirname, "support/reroute.js");

async function startRedis(t) {
  const { url, close: freePort } = await listen(() => {});
  await freePort();
  const { port } = new URL(url);
  await start(t, "redis-server", ["--bind", "127.0.0.1", "--port", port, "--save", ""], /Ready to accept/);
  return `redis://127.0.0.1:${port}`;
}

test("the manual's samples run", { concurrency: 2 }, async (t) => {
  const samples = globSync(["README.md", "docs/*.md"], { cwd: ROOT }).flatMap(samplesIn);
  assert.ok(samples.length > 0);
  const server = await serveInTurn(t, success({}));
  const env = { REROUTE_TO: server.url, REDIS_URL: await startRedis(t), API_KEY: "sk_test_example", TMPDIR: PROJECT };

  const runs = samples.map((sample) =>
    t.test(`${sample.page}:${sample.line} ${sample.heading}`, async () => {
      // msw answers at the socket, and must see the host that the sample names.
      const flags = sample.code.includes('"msw/node"') ? [] : ["--import", REROUTE];
      const { stderr } = await run(process.execPath, [...flags, save(sample)], { env, cwd: PROJECT });
      assert.doesNotMatch(stderr, /Error/);
    }),
  );
  await Promise.all(runs);
});
