// The pacing benchmark. docs/benchmarks.md gives the method and the arguments.
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { writeSection } from "../write-section.js";
import { clients as allClients, bareClients } from "./clients/index.js";
import { elapsedMs, figures } from "./figures.js";
import { conditions, tables } from "./report/table.js";
import { timeline } from "./report/timeline.js";
import { rows as allRows } from "./rows.js";
import { runTrial } from "./trial.js";
import { verdict } from "./verdict.js";

const STAGGER_MS = 1500;
const TICK_MS = 10;
const PICTURED = { row: "fixed", clients: ["ky", "bottleneck", "holdoff"] };

const { values: flags } = parseArgs({
  options: {
    rows: { type: "string" },
    clients: { type: "string" },
    seed: { type: "string", default: "1" },
    parallel: { type: "string", default: "10" },
    trace: { type: "string" },
  },
});
const seed = wholeNumber("seed");
const rows = pick("rows", allRows);
const clients = pick("clients", allClients);

// Client by client, since all trials of one row would start at the same instant of its window.
const plan = [...allClients, ...bareClients].flatMap((client) =>
  rows.filter((row) => namesFor(row).includes(client.name)).map((row) => ({ row, client })),
);
const { together = [], alone = [] } = Object.groupBy(plan, ({ row }) => (row.alone ? "alone" : "together"));
const trials = [];
const ticks = monitorEventLoopDelay({ resolution: TICK_MS });
ticks.enable();
await runAll(together, wholeNumber("parallel"));
await runAll(alone, 1);

const report = `${tables(rows, clients, trials)}\n\n${conditions(seed, ticks.percentile(99) / 1e6 - TICK_MS)}`;
console.log(report);
if (!flags.rows && !flags.clients) await publish(report);
const missed = trials.some((trial) => trial.client.judged && !verdict(trial, trials).met);
process.exitCode = missed ? 1 : 0;

function wholeNumber(flag) {
  if (/^[1-9]\d*$/.test(flags[flag])) return Number(flags[flag]);
  throw new Error(`--${flag} takes a whole number from 1, not "${flags[flag]}"`);
}

function pick(flag, choices) {
  const names = choices.map(({ name }) => name);
  const wanted = flags[flag]?.split(",").map((name) => name.trim()) ?? names;
  const unknown = wanted.find((name) => !names.includes(name));
  if (unknown !== undefined) throw new Error(`--${flag} has no "${unknown}": choose from ${names}`);
  return choices.filter(({ name }) => wanted.includes(name));
}

/** The chosen clients, and those that the row measures them against. */
function namesFor(row) {
  return clients.flatMap((client) => [
    client.name,
    ...Object.keys(row.targets).map((name) => figures[name].against?.(client)),
  ]);
}

/** Trials mostly sleep, so several run at once. They start apart, since a start is their busy part. */
async function runAll(pairs, parallel) {
  const queue = pairs.values();
  let lastStart = Promise.resolve();
  async function takeTrials() {
    for (const { row, client } of queue) {
      if (parallel > 1) {
        lastStart = lastStart.then(() => sleep(STAGGER_MS));
        await lastStart;
      }
      const trial = await medianTrial(row, client);
      console.error(`${trials.push(trial)}/${plan.length} ${row.name} ${client.name}`);
      if (flags.trace) await trace(trial);
    }
  }
  await Promise.all(Array.from({ length: parallel }, takeTrials));
}

/** Of a row's runs, the one of median time, unless one lost a call. */
async function medianTrial(row, client) {
  const runs = [];
  while (runs.length < (row.runs ?? 1)) runs.push(await runTrial(row, client, seed));
  runs.sort((one, other) => elapsedMs(one) - elapsedMs(other));
  const lostCall = (run) => run.endings.filter(({ ok }) => ok).length < row.calls;
  return runs.find(lostCall) ?? runs[Math.floor(runs.length / 2)];
}

/** Writes a line for each request: milliseconds from the start, the call, and the status. */
async function trace({ row, client, setting, arrivals }) {
  const lines = arrivals.map(({ at, id, status }) => `${at - setting.startAt} ${id} ${status}\n`);
  await mkdir(flags.trace, { recursive: true });
  await writeFile(join(flags.trace, `${row.name}.${client.name}.txt`), lines);
}

async function publish(markdown) {
  await writeSection("pacing", markdown, "benchmarks.md");
  const pictured = PICTURED.clients.map((name) =>
    trials.find(({ row, client }) => row.name === PICTURED.row && client.name === name),
  );
  await writeFile(new URL("../../docs/timeline.svg", import.meta.url), timeline(pictured));
}
