// Runs every JavaScript and PHP sample of the manual as a program of its own.
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { listen } from "../../../examples/mock/listen.js";
import { run, start } from "./support/run.js";
import { PROJECT, ROOT, samplesIn, save } from "./support/samples.js";
import { serveInTurn, success } from "./support/scripted.js";

const REROUTE = join(import.meta.dirname, "support/reroute.js");
const TESTED_BY_PHPUNIT = "docs/recipes-php.md";

/** Each gives the command that runs a sample, with its requests sent to `url`. */
const commands = {
  js(sample) {
    // msw answers at the socket, and must see the host that the sample names.
    const flags = sample.code.includes('"msw/node"') ? [] : ["--import", REROUTE];
    return [process.execPath, [...flags, save(sample)]];
  },
  php(sample, url) {
    const body = sample.code.replace("<?php", "").replace(/https?:\/\/[\w.:-]+/g, url);
    const code = `<?php require 'vendor/autoload.php'; $url = '${url}'; ${body}`;
    return ["php", ["-d", "display_errors=stderr", save({ ...sample, code })]];
  },
};

/** Gives the variables by which samples find it. */
async function startRedis(t) {
  const { url, close: freePort } = await listen(() => {});
  await freePort();
  const { hostname, port } = new URL(url);
  await start(t, "redis-server", ["--bind", hostname, "--port", port, "--save", ""], /Ready to accept/);
  return { REDIS_URL: `redis://${hostname}:${port}`, REDIS_HOST: hostname, REDIS_PORT: port };
}

test("the manual's samples run", { concurrency: 2 }, async (t) => {
  const pages = globSync(["README.md", "docs/*.md"], { cwd: ROOT }).filter((page) => page !== TESTED_BY_PHPUNIT);
  const samples = pages.flatMap(samplesIn);
  assert.ok(samples.length > 0);
  const { url } = await serveInTurn(t, success({}));
  const env = { ...(await startRedis(t)), REROUTE_TO: url, API_KEY: "sk_test_example", TMPDIR: PROJECT };

  const runs = samples.map((sample) =>
    t.test(`${sample.page}:${sample.line} ${sample.heading}`, async () => {
      if (/redisStore\(/i.test(sample.code)) assert.match(sample.code, /REDIS_/, "It must use the test's Redis");
      const { stderr } = await run(...commands[sample.language](sample, url), { env, cwd: PROJECT });
      assert.doesNotMatch(stderr, /Error|Warning|Deprecated/);
    }),
  );
  await Promise.all(runs);
});
