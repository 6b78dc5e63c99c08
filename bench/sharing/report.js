import { counts, figures, unfinished } from "../pacing/figures.js";

/** The calls that ended in the steady part of a row that has one. */
const steady = ({ row, setting, endings }) =>
  endings.filter(
    ({ endedAt }) => endedAt >= setting.startAt + row.steadyFromMs && endedAt < setting.startAt + row.cutOffMs,
  );

const isSteady = ({ row }) => row.steadyFromMs !== undefined;
const perSecond = (trial) => (1000 * steady(trial).length) / (trial.row.cutOffMs - trial.row.steadyFromMs);
const redisMicros = (trial) => (trial.redisSeconds * 1e6) / steady(trial).length;
const lost = (trial) => trial.endings.filter(({ ok }) => !ok).length + (isSteady(trial) ? 0 : unfinished(trial));

/** The calls that the least served process got through, over an even share. */
function leastShare(trial) {
  const [endings, served] = [steady(trial), new Array(trial.row.processes).fill(0)];
  for (const { id } of endings) served[trial.setting.calls[id].process] += 1;
  return (Math.min(...served) * served.length) / endings.length;
}

const MEASURES = {
  refused: (trial) => (100 * counts(trial).refused) / trial.endings.length,
  time: (trial) => (isSteady(trial) ? trial.row.limits[0].limit / perSecond(trial) : figures.time.of(trial)),
  shortOfShare: (trial) => 1 - leastShare(trial),
  redisOverPeer: (trial, peer) => (peer ? redisMicros(trial) / redisMicros(peer) : 0),
};

export function meetsTargets(trial, trials) {
  const peer = trials.find((other) => other.row.name === trial.row.name && other !== trial);
  const within = Object.entries(trial.row.targets).every(([name, most]) => MEASURES[name](trial, peer) <= most);
  return within && lost(trial) === 0 && counts(trial).early === 0;
}

const COLUMNS = {
  Job: ({ row }) => row.title,
  Client: ({ client }) => client.title,
  Refused: (trial) => `${MEASURES.refused(trial).toFixed(1)}%`,
  Time: (trial) => figures.time.show(MEASURES.time(trial)),
  Lost: lost,
  Early: (trial) => counts(trial).early,
  "Least share": (trial) => (isSteady(trial) ? leastShare(trial).toFixed(2) : ""),
  "Redis time a call": (trial) => (isSteady(trial) ? `${Math.round(redisMicros(trial))} µs` : ""),
  Targets: (trial, trials) => (trial.client.judged ? (meetsTargets(trial, trials) ? "met" : "**missed**") : ""),
};

export function table(trials) {
  const titles = Object.keys(COLUMNS);
  const cells = trials.map((trial) => Object.values(COLUMNS).map((cell) => cell(trial, trials)));
  return [titles, titles.map(() => "---"), ...cells].map((line) => `| ${line.join(" | ")} |`).join("\n");
}
