import { once } from "node:events";
import { createServer } from "node:http";

/**
 * Serves `handler` on loopback.
 * @param {import("node:http").RequestListener} handler
 * @param {number} [port] A free one by default.
 * @returns {Promise<{ url: string, close(): Promise<void> }>}
 */
export async function listen(handler, port = 0) {
  // Connections outlive the longest window, so that none closes just as a client reuses it.
  const server = createServer({ keepAliveTimeout: 120_000 }, handler);
  await once(server.listen({ port, host: "127.0.0.1", backlog: 2048 }), "listening");
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  return {
    url: `http://127.0.0.1:${address.port}`,
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
}

/**
 * @typedef {{ status: number, headers?: Record<string, string | number>, body?: unknown }} Answer
 * @param {import("node:http").ServerResponse} response
 * @param {Answer} answer
 */
export function reply(response, { status, headers, body }) {
  const text = body === undefined ? "" : JSON.stringify(body);
  response.writeHead(status, {
    ...(text && { "Content-Type": "application/json" }),
    "Content-Length": Buffer.byteLength(text),
    ...headers,
  });
  response.end(text);
}
