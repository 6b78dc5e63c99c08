import assert from "node:assert/strict";
import { test } from "node:test";
import { client, times } from "./support/client.js";
import { reply, serve } from "./support/server.js";

test("290 calls, 32 at a time, at 30 per 2 s: all are served, at most 2 are refused, and none is early", async (t) => {
  const { fetch, store } = client();
  const tally = { served: 0, refused: 0, early: 0 };
  const comeBack = new Map();
  let [windowEnd, used] = [0, 0];
  const server = await serve(t, (response, { url }) => {
    const now = store.now();
    if (now >= windowEnd) [windowEnd, used] = [now - (now % 2000) + 2000, 0];
    if (now < comeBack.get(url)) tally.early++;
    const headers = {
      date: new Date(now).toUTCString(),
      "x-ratelimit-limit": 30,
      "x-ratelimit-remaining": Math.max(30 - ++used, 0),
      "x-ratelimit-reset": windowEnd / 1000,
    };
    tally[used > 30 ? "refused" : "served"]++;
    if (used <= 30) return reply(200, headers)(response);
    const seconds = Math.ceil((windowEnd - now) / 1000);
    comeBack.set(url, now + seconds * 1000);
    reply(429, { ...headers, "retry-after": seconds })(response);
  });

  const ids = times(290, (id) => id).values();
  const caller = async () => {
    for (const id of ids) assert.equal((await fetch(`${server.url}/v1/properties/${id}`)).status, 200);
  };
  await Promise.all(times(32, caller));
  assert.ok(tally.refused <= 2, `${tally.refused} were refused`);
  assert.deepEqual([tally.served, tally.early], [290, 0]);
  assert.ok(store.skippedMs <= 1.05 * 18_000, `waited ${store.skippedMs} ms`);
});
