// One client in a process of its own. For each message it makes that many calls, and answers with µs of CPU for each.
import { instantFetch } from "./api.js";
import { CLIENTS } from "./clients.js";

const { client, kind, origin, ...stores } = JSON.parse(process.argv[2]);
const get = await CLIENTS[client].open({
  ...stores,
  fetch: origin ? undefined : instantFetch,
  queued: kind === "queued",
});
const address = `${origin ?? "http://api.test"}/v1/${kind === "retried" ? "flaky" : "addresses"}?q=${process.pid}-`;
let made = 0;

process.on("message", async (count) => {
  const last = made + count;
  const caller = async () => {
    while (made < last) {
      const status = await get(address + made++);
      if (status !== 200) throw new Error(`${client} ended a call with ${status}`);
    }
  };
  const start = process.cpuUsage();
  await Promise.all(Array.from({ length: { alone: 1, queued: count }[kind] ?? 32 }, caller));
  const { user, system } = process.cpuUsage(start);
  process.send((user + system) / count);
});
process.on("disconnect", process.exit).send("ready");
