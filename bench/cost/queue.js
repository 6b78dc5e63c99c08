// Queues that many calls behind one in flight, and prints the CPU time and the memory of each.
import { createFetch } from "../../pkg-js/dist/index.js";
import { collectGarbage } from "../../tests/node/support/client.js";
import { instantFetch } from "./api.js";

function heldBytes() {
  globalThis.gc();
  // `external` covers the wasm's memory.
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

const fetch = createFetch({ limit: { concurrency: 1 }, fetch: instantFetch });
const call = async (_, id) => void (await (await fetch(`http://api.test/v1/addresses/${id}`)).text());

async function queue(count) {
  await collectGarbage();
  const before = heldBytes();
  const start = process.cpuUsage();
  const calls = Array.from({ length: count }, call);
  const queuing = process.cpuUsage(start);
  const bytes = (heldBytes() - before) / count;
  const timers = process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length;
  const resumed = process.cpuUsage();
  await Promise.all(calls);
  const serving = process.cpuUsage(resumed);
  return { cpu: (queuing.user + queuing.system + serving.user + serving.system) / count, bytes, timers };
}

// Short queues warm the code up, and leave the wasm's memory small.
for (let round = 0; round < 300; round++) await Promise.all(Array.from({ length: 100 }, call));
console.log(JSON.stringify(await queue(Number(process.argv[2]))));
