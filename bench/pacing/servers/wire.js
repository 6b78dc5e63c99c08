import { once } from "node:events";
import { connect, createServer } from "node:net";

export const ONE_WAY_MS = 20;

/**
 * A TCP relay that puts a network's delay in front of a server on loopback.
 * @param {string} serverUrl
 */
export async function startWire(serverUrl) {
  const port = Number(new URL(serverUrl).port);
  const relay = createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
    const server = connect({ host: "127.0.0.1", port, noDelay: true, allowHalfOpen: true });
    forward(client, server);
    forward(server, client);
  });
  await once(relay.listen({ host: "127.0.0.1", port: 0, backlog: 2048 }), "listening");
  return { url: `http://127.0.0.1:${relay.address().port}`, close: () => relay.close() };
}

/**
 * @param {import("node:net").Socket} from
 * @param {import("node:net").Socket} to
 */
function forward(from, to) {
  from.on("data", (chunk) => setTimeout(() => to.write(chunk), ONE_WAY_MS));
  from.on("end", () => setTimeout(() => to.end(), ONE_WAY_MS));
  from.on("error", () => to.destroy());
}
