// Installs the package as a user would, into projects outside the checkout.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { after, before, describe, test } from "node:test";
import { promisify } from "node:util";
import { startMock } from "../../examples/mock/index.js";

const ROOT = resolve(import.meta.dirname, "../..");
const work = await mkdtemp(join(tmpdir(), "holdoff-packaging-"));
const repository = join(work, "repository");
after(() => rm(work, { recursive: true }));

async function run(cwd, program, ...args) {
  try {
    return (await promisify(execFile)(program, args, { cwd })).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

// A repository of the working tree, so that changes are tested before they are committed.
const paths = await run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-per-directory=.gitignore");
for (const path of paths.split("\0").filter((each) => each && existsSync(join(ROOT, each)))) {
  await cp(join(ROOT, path), join(repository, path));
}
const author = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
await run(repository, "git", "init", "--quiet");
await run(repository, "git", "add", "--all");
await run(repository, "git", ...author, "commit", "--quiet", "--message", "Snapshot");

const sources = {
  tarball: async () => join(repository, (await run(repository, "npm", "pack", "--silent")).trim()),
  "git-url": async () => `git+file://${repository}`,
};

for (const [name, source] of Object.entries(sources)) {
  describe(`installed from a ${name}`, () => {
    const project = join(work, name);
    const installed = join(project, "node_modules/holdoff");

    before(async () => {
      await mkdir(project);
      await cp(join(import.meta.dirname, "packaging"), project, { recursive: true });
      const cache = join(work, "npm-cache");
      await run(project, "npm", "install", "--offline", "--no-audit", "--cache", cache, await source());
    });

    test("the main job runs, by import and by require", async (t) => {
      const mock = await startMock({ limit: 30, windowMs: 1000, latencyMs: 10 });
      t.after(mock.close);
      mock.failNext(["unavailable"]);

      assert.equal(await run(project, process.execPath, "job.mjs", mock.url), "70 of 70\n");
      assert.equal(await run(project, process.execPath, "one-call.cjs", mock.url), "true\n");

      const { served, faults, early, repeats } = mock.counts();
      assert.deepEqual({ served, faults, early, repeats }, { served: 71, faults: 1, early: 0, repeats: 0 });
    });

    test("its command runs", async () => {
      const verdict = await run(project, "node_modules/.bin/holdoff", "explain", "--json", "answer.txt");
      assert.equal(JSON.parse(verdict).waitMs, 47_000);
    });

    test("it brings no dependency, and holds only what users need", async () => {
      const packages = (await readdir(join(project, "node_modules"))).filter((each) => !each.startsWith("."));
      assert.deepEqual(packages, ["holdoff"]);

      const needed = /^(package\.json|README\.md|LICENSE-\w+|profiles\/.*schema.*\.json|pkg-js\/.*\.(js|d\.c?ts))$/;
      const files = (await readdir(installed, { recursive: true, withFileTypes: true }))
        .filter((entry) => entry.isFile())
        .map((entry) => relative(installed, join(entry.parentPath, entry.name)));
      assert.deepEqual(
        files.filter((file) => !needed.test(file)),
        [],
      );
    });

    test("every export loads", async () => {
      const { exports } = JSON.parse(await readFile(join(installed, "package.json"), "utf8"));
      for (const path of Object.keys(exports)) {
        const count = `Object.keys(require("${join("holdoff", path)}")).length`;
        assert.ok(Number(await run(project, process.execPath, "--print", count)) > 0, path);
      }
    });

    for (const [module, resolution] of [
      ["nodenext", "nodenext"],
      ["node16", "node16"],
      ["preserve", "bundler"],
    ]) {
      test(`its types resolve for ESM and CommonJS, with module ${module}`, async () => {
        await cp(join(project, "typed.mts"), join(project, "typed.cts"));
        const flags = ["--strict", "--noEmit", "--module", module, "--moduleResolution", resolution];
        assert.equal(await run(project, join(ROOT, "node_modules/.bin/tsc"), ...flags, "typed.mts", "typed.cts"), "");
      });
    }
  });
}
