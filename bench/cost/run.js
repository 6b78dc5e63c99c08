// What holdoff costs in Node, beside its peers.
//
//   node bench/cost/run.js [--write] [--quick]
//
// --write puts the tables in docs/cost.md. --quick makes too few calls to measure, and only shows that all of it runs.
import { execFile } from "node:child_process";
import { availableParallelism, cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { parseArgs, promisify } from "node:util";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { explain } from "../../pkg-js/dist/index.js";
import base64 from "../../pkg-js/wasm/base64.js";
import { RedisServer } from "../../tests/node/stores/support/redis-server.js";
import { writeSection } from "../write-section.js";
import { answer, listen } from "./api.js";
import { cpuPerCall, median } from "./calls.js";
import { CLIENTS } from "./clients.js";

const { write, quick } = parseArgs({ options: { write: { type: "boolean" }, quick: { type: "boolean" } } }).values;
// A round of successes is long enough to hold its share of garbage collection, which a median would else leave out.
const KINDS = {
  success: { rounds: 60, batch: 1280 },
  alone: { rounds: 36, batch: 1280, only: /fetch|^holdoff$|ky|got|undici/ },
  retried: { rounds: 6, batch: 500 },
  queued: { rounds: 6, batch: 1000 },
};

const table = (heads, ...rows) =>
  [heads, heads.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
const judged = (text, met) => `**${text}**${met ? "" : " (missed)"}`;

async function printed(script, ...args) {
  const path = fileURLToPath(new URL(script, import.meta.url));
  const flags = script === "queue.js" ? ["--expose-gc"] : [];
  return JSON.parse((await promisify(execFile)(process.execPath, [...flags, path, ...args], { env: {} })).stdout);
}

async function measureCalls(origin, redisPort) {
  const cpu = {};
  for (const [kind, size] of Object.entries(KINDS)) {
    if (kind === "alone" && !origin) continue;
    console.error(`${origin ? "loopback" : "in memory"}: ${kind}`);
    cpu[kind] = await cpuPerCall({ kind, origin, redisPort, ...size, ...(quick && { rounds: 1, batch: 4 }) });
  }
  return cpu;
}

function callsTable(loopback, instant) {
  const columns = Object.entries({ Loopback: loopback, "In memory": instant }).flatMap(([where, kinds]) =>
    Object.entries(kinds).map(([kind, cpu]) => [`${where}: ${kind}`, cpu]),
  );
  const rows = Object.keys(CLIENTS).map((name) => [name, ...columns.map(([, cpu]) => cpu[name]?.toFixed(0) ?? "")]);
  return table(["µs of CPU for each call", ...columns.map(([head]) => head)], ...rows);
}

function shareOfKy(title, cpu, client) {
  const [ours, theirs] = [client, "ky"].map((name) => cpu[name] - cpu["bare fetch"]);
  const share = judged(`${((100 * ours) / theirs).toFixed(0)}%`, ours <= theirs / 5);
  return [title, "20% of ky's", `${share}: ${ours.toFixed(1)} µs against ${theirs.toFixed(1)}`];
}

async function queueRows() {
  const scale = quick ? 0.01 : 1;
  const [short, long] = [await printed("queue.js", 10_000 * scale), await printed("queue.js", 100_000 * scale)];
  const growth = (what, key, unit) => {
    const ratio = judged(`${(long[key] / short[key]).toFixed(2)} times`, long[key] <= 1.5 * short[key]);
    const figures = `${long[key].toFixed(0)} ${unit} against ${short[key].toFixed(0)}`;
    return [`${what} for each of 100,000 queued calls`, "1.5 times that of 10,000", `${ratio}: ${figures}`];
  };
  const timers = ["Timers for those calls", "1", judged(long.timers, long.timers <= 1)];
  return [growth("CPU", "cpu", "µs"), growth("Memory", "bytes", "bytes"), timers];
}

async function firstCallRow(origin) {
  const samples = { "bare fetch": [], holdoff: [], ky: [] };
  for (let round = 0; round < (quick ? 1 : 21); round++) {
    for (const [library, ms] of Object.entries(samples)) ms.push(await printed("first-call.js", library, origin));
  }
  const [bare, ours, theirs] = Object.values(samples).map(median);
  const over = judged(`${(ours - bare).toFixed(1)} ms`, ours - bare <= 15);
  const peers = `bare fetch takes ${bare.toFixed(1)}, and ky adds ${(theirs - bare).toFixed(1)}`;
  return ["Import to first call, over bare fetch", "15 ms", `${over}: ${peers}`];
}

function sizeRow() {
  const wasm = Buffer.from(base64, "base64");
  const sizes = [wasm, gzipSync(wasm, { level: 9 }), brotliCompressSync(wasm)];
  const [raw, gzip, brotli] = sizes.map(({ length }) => Math.ceil(length / 1000));
  const compressed = judged(`${brotli} kB`, brotli <= 150);
  return ["The wasm, compressed", "150 kB", `${compressed} with Brotli; ${gzip} with gzip, ${raw} as it is`];
}

function explainRow() {
  const input = { request: { url: "https://api.test/v1/addresses" }, response: { ...answer("/"), status: 429 } };
  const count = quick ? 1 : 5000;
  const samples = Array.from({ length: 9 }, () => {
    const start = process.cpuUsage();
    for (let each = 0; each < count; each++) explain(input);
    const { user, system } = process.cpuUsage(start);
    return (user + system) / count;
  });
  return ["`explain` of a 429 with a body", "", `${median(samples).toFixed(0)} µs`];
}

const [api, redis] = [await listen(), await RedisServer.start()];
try {
  const [loopback, instant] = [await measureCalls(api.origin, redis.port), await measureCalls(undefined, redis.port)];
  const targets = table(
    ["Figure", "At most", "Measured"],
    shareOfKy("CPU added to a success, on loopback", loopback.success, "holdoff"),
    shareOfKy("The same, one call at a time", loopback.alone, "holdoff"),
    shareOfKy("CPU added to a success, in memory", instant.success, "holdoff"),
    shareOfKy("The same with a `limit` never reached", instant.success, "holdoff, a `limit` never reached"),
    ...(await queueRows()),
    await firstCallRow(api.origin),
    sizeRow(),
    explainRow(),
  );
  const machine = `${availableParallelism()} cores of ${cpus()[0].model}, with Node ${process.versions.node}`;
  const conditions = `Measured on ${new Date().toISOString().slice(0, 10)}, on ${machine}.`;
  const report = [targets, callsTable(loopback, instant), conditions].join("\n\n");
  console.log(report);
  if (write && !quick) await writeSection("cost-node", report, "cost.md");
} finally {
  api.close();
  await redis.close();
}
