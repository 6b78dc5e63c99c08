import assert from "node:assert/strict";
import { test } from "node:test";
import { outcome } from "../../../pkg-js/dist/index.js";
import { recipe } from "./support/samples.js";
import { serveInTurn, success } from "./support/scripted.js";

test("code that knows nothing of holdoff is retried once the global fetch is replaced", async (t) => {
  const { requests } = await serveInTurn(t, { status: 503 }, success());
  await import(recipe("The global fetch"));

  const response = await fetch("https://api.example.com/items");

  assert.deepEqual(await response.json(), { id: "first" });
  assert.equal(outcome(response).attempts, 2);
  assert.equal(requests.length, 2);
});
