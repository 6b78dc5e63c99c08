import { listen } from "../../../examples/mock/listen.js";

/**
 * @typedef {object} Arrival One request, as the server saw it.
 * @property {number} at
 * @property {number} id The call that it was an attempt at.
 * @property {number} [status]
 * @property {number} [waitMs] Its answer's `Retry-After`.
 *
 * @typedef {{ url: string, stop(): Promise<Arrival[]> }} Server
 */

/** @param {string} path */
export const callId = (path) => Number(path.split("/").at(-1));

/**
 * Serves `handler`, and notes each request.
 * @param {import("node:http").RequestListener} handler
 * @returns {Promise<Server>}
 */
export async function startRecorded(handler) {
  /** @type {Arrival[]} */
  const arrivals = [];
  const server = await listen((request, response) => {
    const arrival = { at: Date.now(), id: callId(request.url) };
    arrivals.push(arrival);
    response.on("finish", () => {
      arrival.status = response.statusCode;
      arrival.waitMs = response.getHeader("Retry-After") * 1000 || undefined;
    });
    handler(request, response);
  });
  return { url: server.url, stop: () => server.close().then(() => arrivals) };
}
