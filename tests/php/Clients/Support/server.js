// Answers as scripts say, and records what it was sent. Route.php is the other end, and lists a step's fields.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const BLOCK = Buffer.alloc(1 << 16, "x");
const routes = new Map();

async function answer(request, response, { steps, seen }) {
  const step = steps[Math.min(seen.length, steps.length - 1)];
  const { method, url, headers, socket } = request;
  const record = { method, url, headers, at: performance.now(), port: socket.remotePort, bytes: 0, closed: false };
  seen.push(record);
  response.on("close", () => {
    record.closed = true;
  });
  if (step.cutUnread) return socket.resetAndDestroy();
  const hash = createHash("md5");
  for await (const chunk of request) {
    hash.update(chunk);
    record.bytes += chunk.length;
  }
  record.md5 = hash.digest("hex");

  await until(step.headersAfter, record);
  if (step.cut) return socket.destroy();
  response.writeHead(step.status ?? 200, step.headers ?? {});
  response.flushHeaders();
  if (step.body) response.write(step.body);
  for (let left = step.bytes ?? 0; left > 0 && !record.closed; left -= BLOCK.length) {
    if (!response.write(BLOCK.subarray(0, left))) await once(response, "drain");
  }
  while (step.drip && !record.closed) {
    response.write(" ");
    await sleep(20);
  }
  await until(step.endAfter, record);
  if (step.cutBody) socket.end();
  else response.end(step.tail);
}

/** Waits some milliseconds, or until a route has had so many requests. */
async function until(condition, record) {
  if (typeof condition === "number") return sleep(condition);
  while (condition && !record.closed && routes.get(condition.route).seen.length < condition.requests) await sleep(5);
}

const server = createServer(async (request, response) => {
  const [, name, control] = request.url.split(/[/?]/);
  if (control === "_script") {
    routes.set(name, { steps: await json(request), seen: [] });
    response.end();
  } else if (control === "_seen") {
    response.end(JSON.stringify(routes.get(name).seen));
  } else {
    await answer(request, response, routes.get(name)).catch(() => request.socket.destroy());
  }
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
process.stdin.on("end", () => process.exit()).resume();
