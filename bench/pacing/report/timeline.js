import { counts, elapsedMs } from "../figures.js";

const WIDTH = 880;
const MARGIN = 24;
const TOP = 64;
const BIN_MS = 100;
const REQUEST_HEIGHT = 1.3;
const COLOURS = { served: "#0b7285", refused: "#e8590c", text: "#212529", faint: "#868e96" };

const text = (x, y, words, attributes = "") => `<text x="${x}" y="${y}" ${attributes}>${words}</text>`;

/**
 * Draws when each client's requests reached the server: the served above a line, the refused below.
 * @param {import("../trial.js").Trial[]} trials Of one row.
 * @returns {string} An SVG document.
 */
export function timeline(trials) {
  const seconds = Math.ceil(Math.max(...trials.map(elapsedMs)) / 1000);
  const x = (ms) => +(MARGIN + ((WIDTH - 2 * MARGIN) * ms) / (seconds * 1000)).toFixed(1);

  const lanes = [];
  let bottom = TOP;
  for (const trial of trials) {
    const { shapes, height } = lane(trial, x);
    lanes.push(`<g transform="translate(0 ${bottom})">`, ...shapes, "</g>");
    bottom += height;
  }

  const { calls, concurrency, limits } = trials[0].row;
  const title = `${calls} calls, ${concurrency} at a time, to an API that allows ${limits[0].limit} every ${limits[0].windowMs / 1000} s`;
  const key = `<tspan fill="${COLOURS.served}">■ served</tspan> <tspan dx="12" fill="${COLOURS.refused}">■ refused with 429</tspan>`;
  const axis = Array.from({ length: Math.floor(seconds / 2) + 1 }, (_, nth) =>
    text(x(nth * 2000), bottom, `${nth * 2} s`, `text-anchor="middle" fill="${COLOURS.faint}"`),
  );
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 16}" font-family="system-ui, sans-serif" font-size="13" fill="${COLOURS.text}">`,
    `<title>${title}</title>`,
    '<rect width="100%" height="100%" rx="8" fill="#fff"/>',
    text(MARGIN, 30, title, 'font-size="15"'),
    text(WIDTH - MARGIN, 30, key, 'text-anchor="end"'),
    ...lanes,
    ...axis,
    "</svg>\n",
  ].join("\n");
}

/**
 * @param {import("../trial.js").Trial} trial
 * @param {(ms: number) => number} x
 */
function lane(trial, x) {
  const [served, refused] = [200, 429].map((status) => bars(trial, status));
  const tallest = (heights) => Math.max(0, ...heights.values());
  const base = Math.round(14 + Math.max(12, tallest(served)));
  const path = (heights, direction, colour) => {
    const strokes = [...heights].map(([ms, height]) => `M${x(ms)} ${base}v${direction * height}`);
    return `<path d="${strokes.join("")}" stroke="${colour}" stroke-width="3"/>`;
  };

  const summary = `${counts(trial).refused} refused, done in ${(elapsedMs(trial) / 1000).toFixed(1)} s`;
  const label = `<tspan font-weight="bold">${trial.client.title}</tspan><tspan dx="12">${summary}</tspan>`;
  return {
    height: Math.round(base + tallest(refused) + 34),
    shapes: [
      text(MARGIN, 4, label),
      `<path d="M${x(0)} ${base}H${x(elapsedMs(trial))}" stroke="${COLOURS.faint}"/>`,
      path(served, -1, COLOURS.served),
      path(refused, 1, COLOURS.refused),
    ],
  };
}

/** The height of the bar at each time, for the requests that got `status`. */
function bars({ arrivals, setting }, status) {
  const bins = Map.groupBy(
    arrivals.filter((arrival) => arrival.status === status),
    ({ at }) => Math.floor(at / BIN_MS) * BIN_MS + BIN_MS / 2 - setting.startAt,
  );
  return new Map([...bins].map(([ms, { length }]) => [ms, +(length * REQUEST_HEIGHT).toFixed(1)]));
}
