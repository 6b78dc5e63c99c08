import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { createFetch } from "holdoff";
import { fileStore } from "../../../pkg-js/stores/file.js";
import { startApi } from "./support/sharing.js";
import { temporaryFolder } from "./support/workers.js";

/** Makes calls through a user's own store, whose swaps are `wrap`'s. Returns the events about the store. */
async function callThrough(t, wrap, calls) {
  const [api, files, events] = [await startApi(t), fileStore(temporaryFolder(t)), []];
  const store = { name: "mine", keys: files.keys, swap: (...request) => wrap(() => files.swap(...request)) };
  const fetch = createFetch({ store, onEvent: (event) => events.push(event) });
  for (let nth = 0; nth < calls; nth++) assert.ok((await fetch(`${api.url}/open`)).ok);
  return events.filter(({ type }) => type === "store");
}

test("a process that was busy for longer than the store's timeout does not blame the store", async (t) => {
  let swaps = 0;
  async function answerBehindTimers(swap) {
    const answer = await swap();
    if (++swaps === 2) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1300);
    await sleep(1);
    return answer;
  }
  assert.deepEqual(await callThrough(t, answerBehindTimers, 2), []);
});

test("a swap that the client sent twice counts as written", async (t) => {
  assert.deepEqual(await callThrough(t, (swap) => swap().then(swap), 3), []);
});
