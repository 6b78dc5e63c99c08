import { createHash } from "node:crypto";
import { checkKey, isKey } from "./key.js";

const NAMESPACE = "holdoff:";

// ARGV: the next value and its lifetime, then the expected value if there is one. A read has none.
const SWAP = `local value = redis.call('GET', KEYS[1])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
if ARGV[1] and value == (ARGV[3] or false) then
  redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
  return {1, now}
end
return {0, now, value or nil}`;
const SWAP_SHA = createHash("sha1").update(SWAP).digest("hex");
const PREFIXED = "return KEYS[1]";
const SCAN = "return redis.call('SCAN', ARGV[1], 'MATCH', ARGV[2], 'COUNT', 1000)";

/**
 * What the two libraries do differently.
 * @typedef {object} Dialect
 * @property {(client: any, script: string, keys: string[], args: string[]) => Promise<any>} eval
 * @property {(client: any, sha: string, keys: string[], args: string[]) => Promise<any>} evalSha
 * @property {(client: any) => any[]} masters A client, or a promise of one, for each server that holds keys.
 */

/** @type {Dialect} */
const IOREDIS = {
  eval: (client, script, keys, args) => client.eval(script, keys.length, ...keys, ...args),
  evalSha: (client, sha, keys, args) => client.evalsha(sha, keys.length, ...keys, ...args),
  masters: (client) => (client.isCluster ? client.nodes("master") : [client]),
};

/** @type {Dialect} */
const NODE_REDIS = {
  eval: (client, script, keys, args) => client.eval(script, { keys, arguments: args }),
  evalSha: (client, sha, keys, args) => client.evalSha(sha, { keys, arguments: args }),
  masters: (client) => client.masters?.map((/** @type {unknown} */ node) => client.nodeClient(node)) ?? [client],
};

/** @typedef {import("../index.js").Store} Store */

/** @type {WeakMap<object, Store>} One for each client, so that its users share an engine. */
const stores = new WeakMap();

/** @param {object} client */
export function redisStore(client) {
  const dialect = dialectOf(client);
  return stores.getOrInsertComputed(client, () => storeOn(client, dialect));
}

/**
 * @param {object} client
 * @param {Dialect} dialect
 * @returns {Store}
 */
function storeOn(client, dialect) {
  /** @type {(key: string, args: string[]) => Promise<unknown[]>} */
  const runSwap = (key, args) =>
    dialect.evalSha(client, SWAP_SHA, [key], args).catch((error) => {
      if (!String(error?.message).startsWith("NOSCRIPT")) throw error;
      return dialect.eval(client, SWAP, [key], args);
    });

  return {
    name: "redis",

    async swap(key, expected, next, ttlMs) {
      checkKey(key);
      const lifetime = String(Math.max(1, Math.ceil(ttlMs)));
      const args = next === null ? [] : [next, lifetime, ...(expected === null ? [] : [expected])];
      const [swapped, now, value] = await runSwap(NAMESPACE + key, args);
      return { swapped: Number(swapped) === 1, value: value?.toString() ?? null, now: Number(now) };
    },

    async keys() {
      // Clients prefix a script's keys, but neither the pattern nor the results of a scan.
      const prefix = String(await dialect.eval(client, PREFIXED, [NAMESPACE], []));
      const pattern = `${prefix.replace(/[\\*?[\]]/g, "\\$&")}*`;
      const keys = new Set();
      for (const master of await Promise.all(dialect.masters(client))) {
        let cursor = "0";
        do {
          const [next, names] = await dialect.eval(master, SCAN, [], [cursor, pattern]);
          for (const name of names) keys.add(String(name).slice(prefix.length));
          cursor = String(next);
        } while (cursor !== "0");
      }
      return [...keys].filter(isKey);
    },
  };
}

/** @param {any} client */
function dialectOf(client) {
  if (typeof client?.defineCommand === "function") return IOREDIS;
  if (typeof client?.evalSha === "function") return NODE_REDIS;
  // Only the kind is named: a URL or an object of options may hold a password.
  const kind = client instanceof Promise ? "a promise: await it first" : client === null ? "null" : typeof client;
  throw new TypeError(`redisStore takes a client of ioredis or node-redis, but got ${kind}`);
}
