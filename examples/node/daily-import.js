// An import that is larger than the day's limit. It notes each finished batch in a file, stops when the
// day is spent, and takes up the rest on its next run.
import { appendFile, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createFetch, memoryStore, outcome } from "holdoff";
import { startMock } from "../mock/index.js";
import { enrich, forEachConcurrently, sampleBatches } from "./enrichment.js";

const batches = sampleBatches(100);

/**
 * Imports what it can.
 * @param {string} baseUrl
 * @param {string} journal The file that lists the finished batches.
 * @returns {Promise<number | undefined>} When to run again, if some are left.
 */
async function runImport(baseUrl, journal) {
  // A store of its own stands in for the new process that each day's run would be.
  const fetch = createFetch({ profile: "dealmachine", store: memoryStore() });
  const finished = new Set((await readFile(journal, { encoding: "utf8", flag: "a+" })).split("\n"));
  const left = [...batches.keys()].filter((number) => !finished.has(String(number)));

  /** @type {number | undefined} */
  let resumeAt;
  await forEachConcurrently(left, 8, async (number) => {
    if (resumeAt) return;
    const result = await enrich(fetch, baseUrl, batches[number]).catch((error) => error);
    if (result.ok) {
      await result.json(); // A real import saves the results here, before it notes the batch.
      await appendFile(journal, `${number}\n`);
      return;
    }
    // One check covers the 429 and the calls behind it, which holdoff did not send.
    const retryAt = outcome(result)?.retryAt;
    if (!retryAt) throw new Error(`Batch ${number} failed`, { cause: result });
    resumeAt = retryAt;
  });
  return resumeAt;
}

const mock = await startMock({ api: "dealmachine", limit: 1000, quota: 40, latencyMs: 10 });
const folder = await mkdtemp(join(tmpdir(), "holdoff-import-"));

for (let day = 1; ; day++) {
  const resumeAt = await runImport(mock.url, join(folder, "finished.txt"));
  const { served, repeats } = mock.counts();
  const ending = resumeAt ? `stopped until ${new Date(resumeAt).toISOString()}` : "finished";
  console.log(`Day ${day}: ${served} of ${batches.length} batches, ${repeats} sent twice, ${ending}`);
  if (!resumeAt) break;
  mock.renew();
}

await rm(folder, { recursive: true });
await mock.close();
