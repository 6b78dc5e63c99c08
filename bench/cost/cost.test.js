import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { CLIENTS } from "./clients.js";

test("the cost benchmark gives a figure for every client and target", async () => {
  const { stdout } = await promisify(execFile)(process.execPath, [`${import.meta.dirname}/run.js`, "--quick"]);
  for (const name of Object.keys(CLIENTS)) assert.match(stdout, new RegExp(`^\\| ${name} \\|.*\\d`, "m"));
  assert.doesNotMatch(stdout, /NaN|undefined/);
});
