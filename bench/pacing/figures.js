import { Ledger } from "../../examples/mock/ledger.js";
import { leastTime } from "./least-time.js";
import { ONE_WAY_MS } from "./servers/wire.js";

/** @typedef {import("./trial.js").Trial} Trial */

/** A round trip, and time for a busy client to read the refusal. */
const ON_THE_WIRE_MS = 200;
const START_CALLS = 100;

/**
 * The server's counts.
 * @param {Trial} trial
 */
export function counts({ row, arrivals, setting }) {
  const ledger = new Ledger(ON_THE_WIRE_MS);
  for (const { at, id, status, waitMs } of arrivals) {
    const { process, lane } = setting.calls[id];
    const [caller, call] = [`${process} ${lane}`, String(id)];
    ledger.arrived(caller, at, call);
    if (waitMs) ledger.statedWait(caller, at, waitMs, call);
    if (status === 200) ledger.served(call, true);
    if (status === row.refusesWith) ledger.refused();
    else if (status >= 500) ledger.faulted();
  }
  return ledger.counts;
}

/** @param {Trial} trial */
export function unfinished({ setting, endings }) {
  return setting.calls.filter((call) => call.lane === 0).length - endings.length;
}

/** @param {Trial} trial */
export function elapsedMs(trial) {
  if (unfinished(trial) > 0) return trial.row.cutOffMs;
  return Math.max(...trial.endings.map((ending) => ending.endedAt)) - trial.setting.startAt;
}

/** @param {Trial} trial */
export function msAfterStart(trial) {
  const { beganAt } = trial.endings.find((ending) => ending.id === START_CALLS) ?? {};
  return elapsedMs(trial) - (beganAt - trial.setting.startAt);
}

/** The longest time from a call's beginning to its first request leaving. */
function longestHoldMs({ arrivals, endings }) {
  const firstArrival = new Map(arrivals.toReversed().map(({ id, at }) => [id, at]));
  const holds = endings.map(({ id, beganAt, endedAt }) => (firstArrival.get(id) ?? endedAt) - ONE_WAY_MS - beganAt);
  return Math.max(0, ...holds);
}

const ratio = (value) => `${value.toFixed(2)}×`;

/**
 * What a row can be judged by. `against` names the client whose trial is the second argument of `of`.
 * @type {Record<string, { of: (trial: Trial, other: Trial) => number, show: (value: number) => string,
 *   against?: (client: import("./clients/index.js").Client) => string }>}
 */
export const figures = {
  refused: {
    of: (trial) => (100 * counts(trial).refused) / trial.row.calls,
    show: (value) => `${value.toFixed(value < 10 && value % 1 > 0 ? 1 : 0)}%`,
  },
  time: { of: (trial) => elapsedMs(trial) / leastTime(trial.row, trial.setting), show: ratio },
  refusals: { of: (trial) => counts(trial).refused, show: (value) => `${value} refused` },
  faults: { of: (trial) => counts(trial).faults, show: (value) => `${value} requests` },
  seconds: { of: (trial) => elapsedMs(trial) / 1000, show: (value) => `${value.toFixed(1)} s` },
  held: { of: longestHoldMs, show: (value) => `held ${value.toFixed(0)} ms` },
  untold: {
    of: ({ row, endings }) => row.calls - endings.filter(({ ok, retryAt }) => ok || retryAt).length,
    show: (value) => `${value} without \`retryAt\``,
  },
  overKy: {
    against: () => "ky",
    of: (trial, ky) => elapsedMs(trial) / elapsedMs(ky),
    show: (value) => `${ratio(value)} ky`,
  },
  overBare: {
    against: (client) => client.bare,
    of: (trial, bare) => msAfterStart(trial) / msAfterStart(bare),
    show: (value) => `${ratio(value)} bare`,
  },
};
