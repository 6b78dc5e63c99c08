import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CLIENTS } from "./clients.js";

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function startWorker(job) {
  const child = fork(new URL("worker.js", import.meta.url), [JSON.stringify(job)], { env: {} });
  child.on("exit", (code) => code && child.emit("error", new Error(`${job.client} failed`)));
  await once(child, "message");
  return child;
}

/**
 * Each client's CPU time for one kind of call, in µs. Clients take turns, so that a busy moment slows them all.
 * The first third of the rounds warms them up.
 */
export async function cpuPerCall({ kind, origin, redisPort, rounds, batch, only = /./ }) {
  const folder = mkdtempSync(join(tmpdir(), "holdoff-cost-"));
  const takesPart = ([name, { calls = [kind], needsSocket }]) =>
    only.test(name) && calls.includes(kind) && (origin || !needsSocket);
  const workers = [];
  try {
    for (const [client] of Object.entries(CLIENTS).filter(takesPart)) {
      workers.push({ client, child: await startWorker({ client, kind, origin, redisPort, folder }), samples: [] });
    }
    for (let round = 0; round < rounds; round++) {
      for (const { child, samples } of workers) {
        child.send(batch);
        const [cpu] = await once(child, "message");
        if (round >= Math.floor(rounds / 3)) samples.push(cpu);
      }
    }
    return Object.fromEntries(workers.map(({ client, samples }) => [client, median(samples)]));
  } finally {
    for (const { child } of workers) child.kill();
    rmSync(folder, { recursive: true, force: true });
  }
}
