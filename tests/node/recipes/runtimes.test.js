import assert from "node:assert/strict";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { run } from "./support/run.js";
import { PACKAGES, PROJECT, recipe } from "./support/samples.js";
import { refusal, serveInTurn, success } from "./support/scripted.js";

const main = recipe("Bundles and Deno");

async function assertGetsThrough(t, program, args, options) {
  const cut = (response) => response.destroy();
  const { url } = await serveInTurn(t, cut, refusal(1), success());
  const { stdout } = await run(program, [...args, url], options);
  const { ok, attempts, waitedMs } = JSON.parse(stdout);
  assert.deepEqual({ ok, attempts }, { ok: true, attempts: 3 });
  assert.ok(waitedMs >= 1000);
}

for (const [format, extension] of [
  ["esm", "mjs"],
  ["cjs", "cjs"],
]) {
  test(`a minified ${format} bundle from esbuild runs with nothing beside it`, async (t) => {
    const folder = await mkdtemp(join(tmpdir(), "holdoff-bundle-"));
    t.after(() => rm(folder, { recursive: true }));
    const outfile = join(folder, `bundle.${extension}`);

    const { warnings } = await build({
      entryPoints: [main],
      outfile,
      format,
      bundle: true,
      minify: true,
      platform: "node",
    });

    assert.deepEqual(warnings, []);
    await assertGetsThrough(t, process.execPath, [outfile]);
  });
}

test("Deno runs it with no permission but the network", async (t) => {
  const env = { DENO_DIR: join(PROJECT, "deno"), DENO_NO_UPDATE_CHECK: "1" };
  const args = ["run", "--cached-only", "--no-prompt", "--allow-net=127.0.0.1", main];
  await assertGetsThrough(t, join(PACKAGES, ".bin/deno"), args, { env, cwd: PROJECT });
});
