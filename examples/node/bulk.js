// Enriches 50,000 addresses through a rate-limited, flaky mock of DealMachine. A plain retry loop does
// the same job beside it, on a mock of its own, and the two mocks then say what they saw.
import { setTimeout as sleep } from "node:timers/promises";
import { createFetch } from "holdoff";
import { startMock } from "../mock/index.js";
import { enrich, forEachConcurrently, sampleBatches } from "./enrichment.js";

const MOCK = { api: "dealmachine", limit: 30, windowMs: 2000, latencyMs: 40, faultRate: 0.03 };
const batches = sampleBatches(200);

/**
 * @param {typeof fetch} send
 * @param {(done: number, elapsedMs: number) => void} [onProgress]
 */
async function runJob(send, onProgress) {
  const mock = await startMock(MOCK);
  const began = performance.now();
  let done = 0;
  let lost = 0;
  await forEachConcurrently(batches, 32, async (batch) => {
    const response = await enrich(send, mock.url, batch);
    await response.arrayBuffer();
    if (!response.ok) lost += 1;
    done += 1;
    onProgress?.(done, performance.now() - began);
  });
  const seconds = Math.round((performance.now() - began) / 100) / 10;
  await mock.close();
  const { served, refused, faults, early, duplicates, repeats } = mock.counts();
  return { served, lost, refused, faults, early, duplicates: duplicates + repeats, seconds };
}

/**
 * What most code does: up to five retries of a 429 or 5xx, after `Retry-After` or a second.
 * @type {typeof fetch}
 */
async function plainRetryLoop(url, init) {
  for (let retries = 0; ; retries++) {
    const response = await fetch(url, init);
    if (retries === 5 || (response.status !== 429 && response.status < 500)) return response;
    await response.arrayBuffer();
    await sleep(1000 * Number(response.headers.get("Retry-After") ?? 1));
  }
}

/**
 * @param {number} done
 * @param {number} elapsedMs
 */
function showProgress(done, elapsedMs) {
  if (done % 20 !== 0) return;
  const left = batches.length - done;
  // The first window's calls leave at once, so their speed says nothing about the rest.
  const msEach = Math.max(elapsedMs / done, MOCK.windowMs / MOCK.limit);
  console.log(`${done} of ${batches.length} batches, about ${Math.round((left * msEach) / 1000)} s left`);
}

console.log(`The API allows ${MOCK.limit} requests every ${MOCK.windowMs / 1000} s, and fails now and then.`);
const [holdoff, plain] = await Promise.all([
  runJob(createFetch({ profile: "dealmachine" }), showProgress),
  runJob(plainRetryLoop),
]);
console.table({ holdoff, "plain retry loop": plain });
