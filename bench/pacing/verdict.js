import { counts, figures, unfinished } from "./figures.js";

/**
 * A trial's figures as text, and whether it met its row's targets with nothing else amiss.
 * @param {import("./trial.js").Trial} trial
 * @param {import("./trial.js").Trial[]} trials Among them, those that it is measured against.
 * @returns {{ text: string, met: boolean }}
 */
export function verdict(trial, trials) {
  const { row, client, endings } = trial;
  const measured = Object.entries(row.targets).map(([name, target]) => {
    const { of, show, against } = figures[name];
    const other = trials.find((each) => each.row === row && each.client.name === against?.(client));
    const value = of(trial, other);
    return { text: show(value), met: value <= target };
  });

  const { early, duplicates } = counts(trial);
  const lost = row.mustFail ? 0 : endings.filter((ending) => !ending.ok).length;
  const amiss = Object.entries({ lost, unfinished: unfinished(trial), early, duplicates })
    .filter(([, count]) => count > 0)
    .map(([name, count]) => ({ text: `${count} ${name}`, met: false }));

  const parts = [...measured, ...amiss];
  return { text: parts.map(({ text }) => text).join(", "), met: parts.every(({ met }) => met) };
}

/** @param {import("./rows.js").Row} row */
export function targetText(row) {
  return Object.entries(row.targets)
    .map(([name, target]) => figures[name].show(target))
    .join(", ");
}
