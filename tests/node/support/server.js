import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/**
 * Starts a server on loopback that ends with the test. `requests` holds what it got.
 * The nth request gets the nth answer, and the last answer goes on. An answer is a function of (response, request).
 */
export async function serve(t, ...answers) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const body = await buffer(incoming).catch(() => undefined);
    if (!body) return;
    const closed = new Promise((resolve) => response.once("close", resolve));
    const request = { method, url, headers, body, closed, at: performance.now() };
    requests.push(request);
    server.emit("received");
    answers[Math.min(requests.length, answers.length) - 1](response, request);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  t.after(close);
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close,
    async received(count) {
      while (requests.length < count) await once(server, "received");
    },
  };
}

/** The address of a server that has stopped. */
export async function deadUrl(t) {
  const server = await serve(t);
  server.close();
  return server.url;
}

export const reply =
  (status, headers = {}, body = "") =>
  (response) =>
    response.writeHead(status, headers).end(typeof body === "object" ? JSON.stringify(body) : body);

export const ok = reply(200, {}, "served");
export const throttle = (seconds, body = "slow down") => reply(429, { "retry-after": seconds }, body);
export const drop = (response) => response.destroy();
export const hang = () => {};

/** Writes for as long as the client reads. `sent.bytes` counts it. */
export const endless =
  (status, headers = {}, sent = { bytes: 0 }) =>
  (response) => {
    const chunk = Buffer.alloc(64 * 1024, "x");
    const write = () => {
      sent.bytes += chunk.length;
      response.write(chunk, (error) => error || write());
    };
    response.writeHead(status, headers);
    write();
  };
