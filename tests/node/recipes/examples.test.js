import assert from "node:assert/strict";
import { cp, mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, test } from "node:test";
import { run } from "./support/run.js";
import { ROOT } from "./support/samples.js";
import { serveInTurn, success } from "./support/scripted.js";

const FOLDER = join(ROOT, "examples/node");
const REROUTE = join(import.meta.dirname, "support/reroute.js");

const example = (name) => run(process.execPath, [join(FOLDER, name)]);
const numbersIn = (text) => text.match(/[\d.]+/g).map(Number);

const checks = {
  async "bulk.js"(t) {
    const clone = await mkdtemp(join(tmpdir(), "holdoff-clone-"));
    t.after(() => rm(clone, { recursive: true }));
    for (const path of ["package.json", "pkg-js", "examples"]) {
      await cp(join(ROOT, path), join(clone, path), { recursive: true });
    }

    const { stdout } = await run("npm", ["run", "example"], {
      cwd: clone,
      env: { npm_config_update_notifier: "false" },
    });

    assert.match(stdout, /100 of 200 batches, about \d+ s left/);
    const [served, lost, refused, faults, early, duplicates] = numbersIn(stdout.match(/│ holdoff .*/)[0]);
    assert.deepEqual({ served, lost, early, duplicates }, { served: 200, lost: 0, early: 0, duplicates: 0 });
    assert.ok(faults > 0);
    const [, , refusedWithout] = numbersIn(stdout.match(/│ plain retry loop .*/)[0]);
    assert.ok(refused * 10 < refusedWithout, stdout);
  },
  async "dealmachine.js"() {
    const { stdout, stderr } = await example("dealmachine.js");
    assert.equal(JSON.parse(stdout).data[0].matched, true);
    assert.match(stderr, /503/);
  },
  async "danadresse.js"() {
    const { stdout, stderr } = await example("danadresse.js");
    assert.equal(stdout, "Rådhuspladsen 1, 1550 København V\n");
    assert.match(stderr, /429.*502/s);
  },
  async "lost-answer.js"() {
    const { stdout } = await example("lost-answer.js");
    assert.equal(stdout.match(/it exists/g).length, 4);
    assert.match(stdout, /so it is sent again/);
    assert.match(stdout, /^20 webhooks created, 0 duplicates$/m);
  },
  async "batching.js"() {
    const { stdout } = await example("batching.js");
    assert.equal(stdout, "1000 new lookups: 4 requests\n1000 repeated lookups: 0 requests\n");
  },
  async "daily-import.js"() {
    const { stdout } = await example("daily-import.js");
    assert.deepEqual(stdout.replace(/until .*/g, "until tomorrow").split("\n"), [
      "Day 1: 40 of 100 batches, 0 sent twice, stopped until tomorrow",
      "Day 2: 80 of 100 batches, 0 sent twice, stopped until tomorrow",
      "Day 3: 100 of 100 batches, 0 sent twice, finished",
      "",
    ]);
  },
  async "web-server.js"() {
    const { stdout } = await example("web-server.js");
    const [visitors, served, shed, mostWaiting, refused] = numbersIn(stdout);
    assert.equal(served + shed, visitors);
    assert.ok(served >= 60 && shed > 0, stdout);
    assert.ok(mostWaiting <= 40 && refused * 10 < shed, stdout);
  },
};

describe("the examples", { concurrency: true }, () => {
  for (const [name, check] of Object.entries(checks)) test(name, check);

  test("none goes unchecked", async () => {
    const programs = (await readdir(FOLDER)).filter((name) => !["README.md", "enrichment.js"].includes(name));
    assert.deepEqual(programs.sort(), Object.keys(checks).sort());
  });
});

for (const [name, variable, header, sent] of [
  ["dealmachine.js", "DEALMACHINE_API_KEY", "authorization", "Bearer given"],
  ["danadresse.js", "DANADRESSE_API_KEY", "x-api-key", "given"],
]) {
  test(`${name} sends the key that it is given`, async (t) => {
    const { url, requests } = await serveInTurn(t, success([{ forslagstekst: "Torvet" }]));
    const env = { REROUTE_TO: url, [variable]: "given" };
    const { stdout } = await run(process.execPath, ["--import", REROUTE, join(FOLDER, name)], { env });
    assert.match(stdout, /Torvet/);
    assert.equal(requests[0].headers[header], sent);
  });
}
