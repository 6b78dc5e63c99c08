import { availableParallelism, cpus } from "node:os";
import { targetText, verdict } from "../verdict.js";

const line = (cells) => `| ${cells.join(" | ")} |`;

/**
 * The results in Markdown: a table of the rows that have a limit to find, and one of the rest.
 * @param {import("../rows.js").Row[]} rows
 * @param {import("../clients/index.js").Client[]} clients
 * @param {import("../trial.js").Trial[]} trials
 */
export function tables(rows, clients, trials) {
  function cell(row, client) {
    const trial = trials.find((each) => each.row === row && each.client === client);
    const { text, met } = verdict(trial, trials);
    if (!client.judged) return text;
    return met ? `**${text}**` : `**${text}** (missed)`;
  }

  function table(group) {
    const heads = ["Server", "Target", ...clients.map((client) => client.title)];
    const body = group.map((row) => [
      `${row.title} (\`${row.name}\`)`,
      targetText(row),
      ...clients.map((client) => cell(row, client)),
    ]);
    return [heads, heads.map(() => "---"), ...body].map(line).join("\n");
  }

  const groups = Map.groupBy(rows, (row) => "time" in row.targets);
  return [...groups.values()].map(table).join("\n\n");
}

/**
 * @param {number} seed
 * @param {number} lagMs Shows whether the machine was quiet.
 */
export function conditions(seed, lagMs) {
  const day = new Date().toISOString().slice(0, 10);
  const machine = `${availableParallelism()} cores of ${cpus()[0].model}`;
  const lag = `The servers lagged by at most ${Math.ceil(lagMs)} ms, 99% of the time.`;
  return `Measured on ${day} with seed ${seed}, on ${machine}, with Node ${process.versions.node}. ${lag}`;
}
