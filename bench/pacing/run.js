// The pacing benchmark. docs/benchmarks.md gives the method and the arguments.
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { writeSection } from "../write-section.js";
import { clients as allClients, bareClients } from "./clients/index.js";
import { elapsedMs, figures, msAfterStart } from "./figures.js";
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
await runTogether(together, wholeNumber("parallel"));
for (const pairs of Map.groupBy(alone, ({ row }) => row).values()) await runInTurn(pairs);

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
async function runTogether(pairs, parallel) {
  const queue = pairs.values();
  let lastStart = Promise.resolve();
  async function takeTrials() {
    for (const { row, client } of queue) {
      lastStart = lastStart.then(() => sleep(STAGGER_MS));
      await lastStart;
      await record(await runTrial(row, client, seed));
    }
  }
  await Promise.all(Array.from({ length: parallel }, takeTrials));
}

/** The clients of one row take turns, so that a change in the machine's speed falls on all alike. */
async function runInTurn(pairs) {
  const runs = [];
  for (let round = 0; round < (pairs[0].row.runs ?? 1); round++) {
    for (const { row, client } of pairs) runs.push(await runTrial(row, client, seed));
  }
  for (const own of Map.groupBy(runs, ({ client }) => client).values()) await record(medianOf(own));
}

/** Of a client's runs, the one of median time, unless one lost a call. */
function medianOf(runs) {
  const lostCall = ({ row, endings }) => endings.filter(({ ok }) => ok).length < row.calls;
  const timeOf = runs[0].row.targets.overBare ? msAfterStart : elapsedMs;
  const byTime = runs.toSorted((one, other) => timeOf(one) - timeOf(other));
  return runs.find(lostCall) ?? byTime[Math.floor(runs.length / 2)];
}

async function record(trial) {
  console.error(`${trials.push(trial)}/${plan.length} ${trial.row.name} ${trial.client.name}`);
  if (flags.trace) await trace(trial);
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
