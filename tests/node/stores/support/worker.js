// The Node twin of tests/php/Stores/worker.php: a line of JSON in for each operation, and one out.
import { createInterface } from "node:readline";
import { Folder } from "../../../../pkg-js/stores/file/folder.js";
import { withLock } from "../../../../pkg-js/stores/file/lock.js";
import { fileStore } from "../../../../pkg-js/stores/file.js";
import { redisStore } from "../../../../pkg-js/stores/redis.js";

const spec = JSON.parse(process.argv[2]);
const host = "127.0.0.1";

const connect = {
  async ioredis({ port, cluster, prefix: keyPrefix, database: db, password }) {
    const { Cluster, Redis } = await import("ioredis");
    const options = { host, port, keyPrefix, db, password, stringNumbers: spec.serializer };
    return (cluster ? new Cluster([{ host, port }], { keyPrefix }) : new Redis(options)).on("error", () => {});
  },
  async "node-redis"({ port, cluster, prefix: keyPrefix, database, password }) {
    const { createClient, createCluster, RESP_TYPES } = await import("redis");
    const options = { socket: { host, port }, database, password };
    const client = cluster
      ? createCluster({ rootNodes: [options], keyPrefix })
      : createClient({ ...options, keyPrefix });
    await client.on("error", () => {}).connect();
    return spec.serializer ? client.withTypeMapping({ [RESP_TYPES.BLOB_STRING]: Buffer }) : client;
  },
};

const store = spec.client ? redisStore(await connect[spec.client](spec)) : fileStore(spec.folder);
const events = [];
let fetch;

async function holdoff() {
  const { createFetch } = await import("holdoff");
  fetch ??= createFetch({ ...spec.options, store, onEvent: (event) => events.push(event) });
  return fetch;
}

const operations = {
  name: () => store.name,
  swap: store.swap,
  keys: store.keys,

  async increment(key, times) {
    let seen = null;
    for (let done = 0; done < times;) {
      const next = String(Number(seen) + 1);
      const { swapped, value } = await store.swap(key, seen, next, 60_000);
      seen = swapped ? next : value;
      if (swapped) done += 1;
    }
  },

  becomeUser(user, groups) {
    process.setgroups(groups);
    process.setgid(user);
    process.setuid(user);
  },

  dieHoldingLock: () => withLock(new Folder(spec.folder), () => process.kill(process.pid, "SIGKILL")),

  async call(url, headers, options) {
    const { outcome } = await import("holdoff");
    const result = await (await holdoff())(url, { headers, holdoff: options }).catch((error) => error);
    await result.arrayBuffer?.();
    return outcome(result);
  },

  events: () => events,
  limits: async () => (await holdoff()).limits(),
  reset: async () => (await holdoff()).reset(),
};

for await (const line of createInterface(process.stdin)) {
  const [operation, args] = JSON.parse(line);
  try {
    console.log(JSON.stringify({ result: await operations[operation](...args) }));
  } catch (error) {
    console.log(JSON.stringify({ error: error.message }));
  }
}
process.exit();
