import { limiters } from "../../examples/mock/limiters/index.js";
import { draw } from "../../examples/mock/random.js";
import { startApi } from "./servers/api.js";
import { startExpress } from "./servers/express.js";
import { windowWithNeighbour } from "./servers/neighbour.js";
import { startNginx } from "./servers/nginx.js";

/**
 * @typedef {object} Row A server, the calls made to it, and what holdoff must achieve there.
 * @property {string} name
 * @property {string} title
 * @property {Record<string, number>} targets The most allowed of each figure in figures.js.
 * @property {Function} server
 * @property {{ kind: Function, limit: number, windowMs: number }[]} limits One for each lane.
 * @property {"everything" | "wait" | "nothing"} tells
 * @property {number} refusesWith Only nginx can use another status than 429.
 * @property {Function} workMs How long the server takes over a call that it serves.
 * @property {Function} trouble The status of a fault, if an attempt meets one.
 * @property {number} calls
 * @property {number} concurrency Over all processes.
 * @property {number} processes
 * @property {number} [perSecond] Calls begin at this rate, however many are waiting.
 * @property {(id: number) => { route?: string, key?: string, lane?: number }} call
 *   Only the calls of lane 0 are judged.
 * @property {number} cutOffMs
 * @property {boolean} [alone] Its time depends on the processor, so nothing else runs beside it.
 * @property {number} [runs] How often a row that runs alone is run, if the machine's noise matters.
 * @property {boolean} [mustFail] Some calls cannot be served.
 */

const HOUR_MS = 3_600_000;
const ROUTES = "items users orders notes files teams tasks plans deals lists".split(" ");

const limitOf = (kind, limit = 30, windowMs = 2000) => ({ kind, limit, windowMs });

const usual = {
  server: startApi,
  limits: [limitOf(limiters.fixed)],
  tells: "everything",
  refusesWith: 429,
  workMs: () => 0,
  trouble: () => undefined,
  calls: 290,
  concurrency: 32,
  processes: 1,
  call: () => ({}),
  cutOffMs: 60_000,
};

const atRandom = (share, status) => (attempt) =>
  draw(attempt.seed, attempt.call.id, attempt.attempt) < share ? status : undefined;

const steady = { perSecond: 30, concurrency: Number.POSITIVE_INFINITY };

const besideHealthy = (sick) => ({
  ...steady,
  calls: 180,
  cutOffMs: 15_000,
  call: (id) => (id % 2 === 0 ? { lane: 1, ...sick } : {}),
  limits: [1000, 10].map((limit) => limitOf(limiters["first-request"], limit, 60_000)),
  targets: { held: 250 },
});

const slowAnswers = {
  workMs: ({ id }, { seed }) => 1000 + 4000 * draw(seed, "work", id),
  targets: { refused: 2, time: 1.1 },
};

const nginx = { server: startNginx, limits: [limitOf(limiters.bucket, 15, 1000)] };

const limited = [
  { name: "fixed", title: "Stated fixed window", targets: { refused: 0.5, time: 1.03 } },
  {
    name: "at-once",
    title: "The same, all calls at once",
    concurrency: Number.POSITIVE_INFINITY,
    targets: { refused: 0.5, time: 1.03 },
  },
  {
    name: "routes",
    title: "The same, over ten routes",
    call: (id) => ({ route: ROUTES[id % ROUTES.length] }),
    targets: { refused: 0.5, time: 1.03 },
  },
  {
    name: "express",
    title: "express-rate-limit",
    server: startExpress,
    limits: [limitOf(limiters["first-request"])],
    targets: { refused: 1, time: 1.05 },
  },
  {
    name: "bucket",
    title: "Token bucket",
    limits: [limitOf(limiters.bucket)],
    targets: { refused: 1, time: 1.05 },
  },
  {
    name: "sliding",
    title: "Sliding window",
    limits: [limitOf(limiters.sliding)],
    targets: { refused: 1, time: 1.05 },
  },
  { name: "slow", title: "Stated window, answers in 1 to 5 s", ...slowAnswers },
  // 32 callers who each wait 3 s for an answer seldom reach the usual limit.
  { name: "slow-tight", title: "The same, with half the limit", ...slowAnswers, limits: [limitOf(limiters.fixed, 15)] },
  {
    name: "slow-express",
    title: "The same, from express-rate-limit",
    ...slowAnswers,
    server: startExpress,
    limits: [limitOf(limiters["first-request"], 15)],
  },
  { name: "slow-crowd", title: "The usual limit, 100 at a time", ...slowAnswers, concurrency: 100 },
  {
    name: "retry-after",
    title: "`Retry-After` only",
    tells: "wait",
    targets: { refused: 6, time: 1.05 },
  },
  {
    name: "routes-in-turn",
    title: "The same, over four routes in turn",
    tells: "wait",
    call: (id) => ({ route: ROUTES[Math.floor(id / 75)] }),
    targets: { refused: 10, time: 1.05 },
  },
  { name: "nginx", title: "nginx, bare 429", ...nginx, targets: { refused: 3, time: 1.05 } },
  {
    name: "nginx-503",
    title: "nginx, with its default 503",
    ...nginx,
    refusesWith: 503,
    targets: { refused: 15, time: 1.05 },
  },
  {
    name: "bare",
    title: "Fixed window, bare 429",
    tells: "nothing",
    targets: { refused: 10, time: 1.15 },
  },
  {
    name: "fleet",
    title: "Four processes that share nothing, and a neighbour",
    limits: [limitOf(windowWithNeighbour)],
    processes: 4,
    targets: { refused: 6, time: 1.08 },
  },
];

const troubled = [
  {
    name: "quota",
    title: "Quota spent after 100 calls",
    limits: [limitOf(limiters["first-request"], 100, 12 * HOUR_MS)],
    tells: "wait",
    mustFail: true,
    cutOffMs: 10_000,
    targets: { refusals: 32, seconds: 2, untold: 0 },
  },
  {
    name: "outage",
    title: "5 s outage at 30 calls a second",
    ...steady,
    limits: [],
    trouble: ({ now, startAt }) => (now >= startAt + 2000 && now < startAt + 7000 ? 503 : 0),
    targets: { faults: 20 },
  },
  {
    name: "faults",
    title: "10% random faults",
    limits: [],
    trouble: atRandom(0.1, 503),
    alone: true,
    targets: { overKy: 1 },
  },
  {
    name: "strays",
    title: "2% stray 429s, no limit",
    limits: [],
    trouble: atRandom(0.02, 429),
    alone: true,
    runs: 5,
    targets: { overKy: 1 },
  },
  {
    name: "start",
    title: "No limit, the first 100 calls at once",
    limits: [],
    calls: 100,
    concurrency: Number.POSITIVE_INFINITY,
    alone: true,
    targets: { held: 500 },
  },
  {
    name: "unlimited",
    title: "No limit, 1,500 calls after the first 100",
    limits: [],
    calls: 1600,
    alone: true,
    runs: 25,
    targets: { overBare: 1.05 },
  },
  { name: "key-spent", title: "Healthy key beside a spent one", ...besideHealthy({ key: "spent" }) },
  {
    name: "route-spent",
    title: "Healthy route beside a spent one",
    ...besideHealthy({ route: "search" }),
  },
  {
    name: "route-down",
    title: "Healthy route beside one that is down",
    ...besideHealthy({ route: "search" }),
    limits: [],
    trouble: ({ call }) => (call.lane === 1 ? 503 : 0),
  },
];

/** @type {Row[]} */
export const rows = [...limited, ...troubled].map((row) => ({ ...usual, ...row }));
