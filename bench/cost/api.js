// The API that every client calls: over loopback, or as a `fetch` that answers at once.
import { once } from "node:events";
import { createServer } from "node:http";

const LIMIT = 1e9;
const BODY = '{"id":"0a3f50a0","street":"Torvet","number":"1"}';
const reset = String(Math.ceil(Date.now() / 1000) + 3600);
const failed = new Set();
let served = 0;

/** A URL that holds `flaky` gets a 502, and is served the next time. */
export function answer(url) {
  const fails = url.includes("flaky") && !failed.delete(url);
  if (fails) failed.add(url);
  const headers = {
    "content-type": "application/json",
    "content-length": String(BODY.length),
    "x-ratelimit-limit": String(LIMIT),
    "x-ratelimit-remaining": String(LIMIT - ++served),
    "x-ratelimit-reset": reset,
  };
  return { status: fails ? 502 : 200, headers, body: BODY };
}

export async function instantFetch(input) {
  const { body, ...init } = answer(input.url ?? input);
  return new Response(body, init);
}

export async function listen() {
  const server = createServer(({ url }, response) => {
    const { status, headers, body } = answer(url);
    response.writeHead(status, headers).end(body);
  });
  server.keepAliveTimeout = 600_000;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { origin: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}
