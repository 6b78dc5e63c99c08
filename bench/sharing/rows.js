import { join } from "node:path";
import { limiters } from "../../examples/mock/limiters/index.js";
import { rows as pacingRows } from "../pacing/rows.js";
import { windowWithNeighbour } from "../pacing/servers/neighbour.js";

const node = (client) => [process.execPath, join(import.meta.dirname, "clients/worker.js"), client];
const php = ["php", "-d", "display_errors=stderr", join(import.meta.dirname, "clients/worker.php")];

const bottleneck = { title: "Bottleneck on Redis, told the limit", commands: [node("bottleneck-redis")] };
const usual = pacingRows.find(({ name }) => name === "fixed");

/** Rows as in ../pacing/rows.js, each with its own clients. The targets are the most that report.js allows. */
export const rows = [
  {
    ...usual,
    name: "fleet",
    title: "Four processes on one Redis, and a neighbour",
    limits: [{ ...usual.limits[0], kind: windowWithNeighbour }],
    processes: 4,
    clients: [
      { title: "holdoff, two Node and two PHP", commands: [node("holdoff-redis"), php], judged: true },
      bottleneck,
    ],
    targets: { refused: 2, time: 1.1 },
  },
  {
    ...usual,
    name: "fpm",
    title: "16 PHP-FPM workers, one call for each web request",
    concurrency: 16,
    clients: [
      { title: "holdoff, default store", commands: [node("fpm")], judged: true },
      { title: "holdoff, sharing nothing", commands: [node("fpm")], env: { POOL_STORE: "memory" } },
    ],
    targets: { refused: 2 },
  },
  {
    ...usual,
    name: "crowd",
    title: "32 processes on one Redis, 1,000 calls a second",
    limits: [{ kind: limiters.fixed, limit: 1000, windowMs: 1000 }],
    processes: 32,
    concurrency: 128,
    // More calls than any process can make before the cut-off, so that each competes until the end.
    calls: 128_000,
    cutOffMs: 50_000,
    // Rates and costs are taken from here on, when the processes have compiled their code.
    steadyFromMs: 20_000,
    clients: [{ title: "holdoff, Node", commands: [node("holdoff-redis")], judged: true }, bottleneck],
    targets: { refused: 2, time: 1.1, shortOfShare: 0.5, redisOverPeer: 0.5 },
  },
];
