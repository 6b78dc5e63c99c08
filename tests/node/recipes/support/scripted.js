import { text } from "node:stream/consumers";
import { listen, reply } from "../../../../examples/mock/listen.js";
import { rerouteTo } from "./reroute.js";

export const refusal = (seconds, headers) => ({
  status: 429,
  headers: { "Retry-After": seconds, ...headers },
  body: { error: { message: "Too many requests" } },
});

export const success = (body = { id: "first" }) => ({ status: 200, body });

/**
 * Answers this process's fetch for the length of a test. Each request gets the next of `answers`, and
 * the last is repeated. A function is given the response to write.
 */
export async function serveInTurn(t, ...answers) {
  const requests = [];
  const server = await listen(async (request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, headers, at: performance.now(), body: await text(request) });
    const answer = answers[requests.length - 1] ?? answers.at(-1);
    if (typeof answer === "function") answer(response);
    else reply(response, answer);
  });
  t.after(server.close);
  rerouteTo(server.url);
  return { url: server.url, requests };
}
