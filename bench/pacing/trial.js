import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { draw } from "../../examples/mock/random.js";
import { startClock } from "./servers/clock.js";
import { startWire } from "./servers/wire.js";
import { startWorker } from "./worker-process.js";

/**
 * @typedef {{ id: number, route: string, key: string, lane: number, process: number }} Call
 * @typedef {{ seed: number, startAt: number, calls: Call[], folder: string }} Setting
 *
 * @typedef {object} Trial What happened when one client met one row.
 * @property {import("./rows.js").Row} row
 * @property {import("./clients/index.js").Client} client
 * @property {Setting} setting
 * @property {import("./servers/recorded.js").Arrival[]} arrivals
 * @property {import("./worker-process.js").Ending[]} endings Of the judged calls that ended in time.
 */

const SET_UP_MS = 300;

/**
 * Runs one client against a server of its own.
 * @param {import("./rows.js").Row} row
 * @param {import("./clients/index.js").Client} client
 * @param {number} seed
 * @returns {Promise<Trial>}
 */
export async function runTrial(row, client, seed) {
  await using cleanUp = new AsyncDisposableStack();
  const folder = await mkdtemp(join(tmpdir(), "holdoff-bench-"));
  cleanUp.defer(() => rm(folder, { recursive: true }));

  const workers = [];
  for (let nth = 0; nth < row.processes; nth++) {
    const worker = await startWorker(client.command, client.env?.(join(folder, `store-${nth}`)));
    workers.push(cleanUp.adopt(worker, worker.stop));
  }

  const setting = { seed, folder, calls: callsOf(row), startAt: startTime(row, seed) };
  const server = await row.server(row, setting);
  const wire = await startWire(server.url);
  cleanUp.defer(wire.close);
  const clock = await startClock();
  cleanUp.defer(clock.close);
  const endings = await drive(workers, row, setting, { url: wire.url, clockUrl: clock.url });
  return { row, client, setting, endings, arrivals: await server.stop() };
}

/** @returns {Call[]} */
function callsOf(row) {
  return Array.from({ length: row.calls }, (_, id) => ({
    id,
    route: "items",
    key: "healthy",
    lane: 0,
    process: id % row.processes,
    ...row.call(id),
  }));
}

/** Every client of a row starts at the same point of the server's window, drawn from the seed. */
function startTime({ name, limits }, seed) {
  const earliest = Date.now() + SET_UP_MS;
  if (limits.length === 0) return earliest;
  const periodMs = Math.min(limits[0].windowMs, 2000);
  const phaseMs = Math.floor(periodMs * draw(seed, "phase", name));
  return Math.ceil((earliest - phaseMs) / periodMs) * periodMs + phaseMs;
}

/** Hands out the calls, and collects until the judged ones have ended or the time is up. */
async function drive(workers, row, setting, urls) {
  const { calls, startAt } = setting;
  const judged = calls.filter((call) => call.lane === 0).length;
  const endings = [];
  const { promise: over, resolve: end } = Promise.withResolvers();
  const cutOff = setTimeout(end, startAt + row.cutOffMs - Date.now());
  for (const [nth, worker] of workers.entries()) {
    worker.run(jobOf(row, setting, urls, nth), (ending) => {
      if (calls[ending.id].lane === 0 && endings.push(ending) === judged) end();
    });
  }
  await Promise.race([over, Promise.all(workers.map((worker) => worker.closed))]);
  clearTimeout(cutOff);
  await Promise.all(workers.map((worker) => worker.stop()));
  return endings;
}

/** @returns {import("./worker-process.js").Job} */
function jobOf(row, { calls, startAt }, { url, clockUrl }, process) {
  const [size] = row.limits;
  const told = row.targets.time !== undefined;
  return {
    startAt,
    clockUrl,
    concurrency: Math.min(row.concurrency / row.processes, row.calls),
    perSecond: told ? (size.limit * 1000) / size.windowMs / row.processes : null,
    calls: calls
      .filter((call) => call.process === process)
      .map(({ id, route, key }) => ({
        id,
        key,
        url: `${url}/v1/${route}/${id}`,
        dueAt: startAt + (row.perSecond ? (id * 1000) / row.perSecond : 0),
      })),
  };
}
