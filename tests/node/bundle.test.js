import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { buildSync } from "esbuild";
import { BUNDLE } from "../../scripts/bundle.js";

test("the bundle, which the other tests import, matches the source", () => {
  const [{ path, text }] = buildSync({ ...BUNDLE, write: false }).outputFiles;
  assert.ok(readFileSync(path, "utf8") === text, "Run `npm run bundle`, and commit the result.");
});
