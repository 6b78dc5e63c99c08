// The pacing benchmark's Node worker, with the clients that share.
import { once } from "node:events";
import { get } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { nodeClients } from "../../pacing/clients/node.js";
import { startFpm } from "./fpm.js";

const RETRIES = 10;

async function connect() {
  const redis = new Redis({ host: "127.0.0.1", port: Number(process.env.REDIS_PORT) });
  await once(redis, "ready");
  return redis;
}

/** A `fetch` on node:http. With the real one, 32 processes at this rate would measure the processor. */
function lightFetch(url, init) {
  return new Promise((resolve, reject) => {
    get(url, { headers: Object.fromEntries(new Headers(init.headers)) }, (answer) => {
      const { statusCode: status, headers } = answer;
      answer.resume().on("end", () => resolve(new Response(null, { status, headers })));
    }).on("error", reject);
  });
}

Object.assign(nodeClients, {
  async "holdoff-redis"() {
    const { createFetch } = await import("../../../pkg-js/index.js");
    const { redisStore } = await import("../../../pkg-js/stores/redis.js");
    const send = createFetch({ store: redisStore(await connect()), fetch: lightFetch });
    return () => (url, headers) => send(url, { headers });
  },

  async "bottleneck-redis"() {
    const { default: Bottleneck } = await import("bottleneck");
    const connection = new Bottleneck.IORedisConnection({ client: await connect() });
    await connection.ready;
    return ({ perSecond }) => {
      // The job states one process's part of the limit, but this limiter spaces the calls of all.
      const minTime = 1000 / (perSecond * Number(process.env.PROCESSES));
      const limiter = new Bottleneck({ id: "bench", connection, minTime });
      return async (url, headers) => {
        for (let retries = RETRIES; ; retries--) {
          const response = await limiter.schedule(lightFetch, url, { headers });
          if (response.ok || retries === 0) return response;
          await sleep(1000 * response.headers.get("Retry-After"));
        }
      };
    };
  },

  async fpm() {
    const visit = await startFpm(process.env.TRIAL_FOLDER, process.env.POOL_STORE);
    return () => visit;
  },
});

await import("../../pacing/clients/worker.js");
