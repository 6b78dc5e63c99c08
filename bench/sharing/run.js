// The sharing benchmark. docs/sharing.md gives the method and the arguments.
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { RedisServer } from "../../tests/node/stores/support/redis-server.js";
import { conditions } from "../pacing/report/table.js";
import { runTrial } from "../pacing/trial.js";
import { writeSection } from "../write-section.js";
import { meetsTargets, table } from "./report.js";
import { rows as allRows } from "./rows.js";

const TICK_MS = 10;

const { values: flags } = parseArgs({
  options: { row: { type: "string" }, seed: { type: "string", default: "1" }, "no-peers": { type: "boolean" } },
});
if (!/^[1-9]\d*$/.test(flags.seed)) throw new Error(`--seed takes a whole number from 1, not "${flags.seed}"`);
const seed = Number(flags.seed);
const rows = allRows.filter(({ name }) => name === (flags.row ?? name));
if (rows.length === 0) throw new Error(`--row has no "${flags.row}": choose from ${allRows.map(({ name }) => name)}`);

const trials = [];
const ticks = monitorEventLoopDelay({ resolution: TICK_MS });
ticks.enable();
for (const row of rows) {
  for (const client of row.clients.filter(({ judged }) => judged || !flags["no-peers"])) {
    console.error(`${row.name}: ${client.title}`);
    trials.push(await runOnRedis(row, client));
  }
}

const report = `${table(trials)}\n\n${conditions(seed, ticks.percentile(99) / 1e6 - TICK_MS)}`;
console.log(report);
if (!flags.row && !flags["no-peers"]) await writeSection("sharing", report, "sharing.md");
process.exitCode = trials.every((trial) => !trial.client.judged || meetsTargets(trial, trials)) ? 0 : 1;

/** Runs a trial beside a new Redis, and adds the processor time that Redis spent in the steady part. */
async function runOnRedis(row, { commands, env, ...client }) {
  const redis = await RedisServer.start();
  let started = 0;
  let cpuAtStart;
  try {
    const trial = await runTrial(
      {
        ...row,
        server(_, setting) {
          cpuAtStart = sleep(setting.startAt + (row.steadyFromMs ?? 0) - Date.now()).then(() => cpuSeconds(redis));
          return row.server(row, setting);
        },
      },
      {
        ...client,
        /** Read once for each process, so that the commands take turns. */
        get command() {
          return commands[started++ % commands.length];
        },
        env: (folder) => ({ ...env, REDIS_PORT: redis.port, PROCESSES: row.processes, TRIAL_FOLDER: folder }),
      },
      seed,
    );
    return { ...trial, redisSeconds: (await cpuSeconds(redis)) - (await cpuAtStart) };
  } finally {
    await redis.close();
  }
}

async function cpuSeconds(redis) {
  const times = (await redis.command("INFO", "cpu")).matchAll(/^used_cpu_(?:sys|user):([\d.]+)/gm);
  return times.reduce((sum, [, seconds]) => sum + Number(seconds), 0);
}
