import { setImmediate as nextTurn } from "node:timers/promises";
import { createFetch } from "../../pkg-js/dist/index.js";

/** How many queued calls are in flight at once. */
const CONCURRENCY = 8;
/** About what holdoff waits before its first retry. */
const RETRY_MS = 75;
const headers = { authorization: "Bearer sk_4f9a2c7e1b8d3f6a0c5e9b2d" };

const through = (send) => async (url) => {
  const response = await send(url, { headers });
  await response.text();
  return response.status;
};

const holdoff = ({ fetch, queued }, options) => {
  const limit = queued ? { ...options?.limit, concurrency: CONCURRENCY } : options?.limit;
  return through(createFetch({ fetch, ...options, limit }));
};

/** Each client's `open` gives a function from a URL to a status. A client sends through `fetch`, if that is given. */
export const CLIENTS = {
  "bare fetch": { calls: ["success", "alone"], open: (job) => through(job.fetch ?? fetch) },
  // What bare fetch would gain from holdoff's way of handling the answers that come together.
  "bare fetch, answers batched": {
    calls: ["success"],
    needsSocket: true,
    open: () => through(async (url, init) => nextTurn(await fetch(url, init))),
  },
  holdoff: { open: holdoff },
  "holdoff, a `limit` never reached": {
    calls: ["success", "alone"],
    open: (job) => holdoff(job, { limit: { requests: 1e9, perMs: 1000 } }),
  },
  "holdoff, file store": {
    async open(job) {
      const { fileStore } = await import("../../pkg-js/stores/file.js");
      return holdoff(job, { store: fileStore(job.folder) });
    },
  },
  "holdoff, Redis": {
    async open(job) {
      const [{ redisStore }, { Redis }] = await Promise.all([
        import("../../pkg-js/stores/redis.js"),
        import("ioredis"),
      ]);
      const redis = new Redis(job.redisPort, "127.0.0.1");
      await redis.flushall();
      return holdoff(job, { store: redisStore(redis) });
    },
  },
  ky: {
    calls: ["success", "alone", "retried"],
    async open({ fetch }) {
      const { default: ky } = await import("ky");
      return through(ky.create({ ...(fetch && { fetch }), retry: { delay: () => RETRY_MS } }));
    },
  },
  got: {
    calls: ["success", "alone", "retried"],
    needsSocket: true,
    async open() {
      const { default: got } = await import("got");
      const client = got.extend({ retry: { calculateDelay: ({ computedValue }) => computedValue && RETRY_MS } });
      return async (url) => (await client(url, { headers })).statusCode;
    },
  },
  "undici's RetryAgent": {
    calls: ["success", "alone", "retried"],
    needsSocket: true,
    async open() {
      const { Agent, RetryAgent, fetch } = await import("undici");
      const dispatcher = new RetryAgent(new Agent(), { minTimeout: RETRY_MS });
      return through((url, init) => fetch(url, { ...init, dispatcher }));
    },
  },
  Bottleneck: {
    calls: ["queued"],
    async open(job) {
      const { default: Bottleneck } = await import("bottleneck");
      return through(new Bottleneck({ maxConcurrent: CONCURRENCY }).wrap(job.fetch ?? fetch));
    },
  },
};
