// Runs one job with one Node client. ../worker-process.js is the other end.
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { nodeClients } from "./node.js";

const setUp = await nodeClients[process.argv[2]]();
// Node loads fetch on first use, which would be charged to some clients and not to others.
await fetch("data:,");
console.log("ready");

/** @type {import("../worker-process.js").Job} */
const job = await json(process.stdin);
const get = setUp(job);
const calls = job.calls.values();

async function takeCalls() {
  for (const { id, url, key, dueAt } of calls) {
    if (dueAt > Date.now()) await sleep(dueAt - Date.now());
    const beganAt = Date.now();
    const result = await get(url, { Authorization: `Bearer ${key}` }).catch(() => ({ ok: false }));
    const { ok, retryAt } = result;
    console.log(JSON.stringify({ id, beganAt, endedAt: Date.now(), ok, retryAt }));
  }
}

await sleep(Math.max(0, job.startAt - Date.now()));
await Promise.all(Array.from({ length: job.concurrency }, takeCalls));
