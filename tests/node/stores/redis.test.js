import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { redisStore } from "../../../pkg-js/stores/redis.js";
import { RedisServer, startCluster } from "./support/redis-server.js";
import { CLIENTS, eventually, startWorker } from "./support/workers.js";

const MINUTE = 60_000;
/** Well under the minute for which PHP would wait by itself. */
const NOT_HANGING = { timeout: 30_000 };

async function connected(t, spec) {
  const redis = await RedisServer.start({ password: "sesame" });
  t.after(() => redis.close());
  const store = await startWorker(t, { port: redis.port, password: "sesame", prefix: "app:", ...spec });
  await store.swap("key", null, "a", MINUTE);
  return { redis, store };
}

describe("the Redis store", { concurrency: 4 }, () => {
  for (const client of Object.keys(CLIENTS)) {
    test(`${client}: loads its script again when Redis has forgotten it`, async (t) => {
      const { redis, store } = await connected(t, { client });
      await redis.command("SCRIPT", "FLUSH");
      assert.ok((await store.swap("key", "a", "b", MINUTE)).swapped);
    });

    test(`${client}: throws what Redis refuses`, async (t) => {
      const { redis, store } = await connected(t, { client });
      await redis.command("CONFIG", "SET", "maxmemory", "1");
      await assert.rejects(store.swap("key", "a", "b", MINUTE), /OOM/);
    });

    test(`${client}: finds its keys among many others`, async (t) => {
      const { redis, store } = await connected(t, { client });
      await redis.command("EVAL", "for i = 1, 5000 do redis.call('SET', 'app:other:' .. i, i) end", 0);
      await redis.command("MSET", "holdoff:unprefixed", "a", "app:holdoff:Not a key", "a");
      assert.deepEqual(await store.keys(), ["key"]);
    });
  }

  // A PHP client blocks its process, so there the store must bound each wait. In Node the engine does.
  for (const client of ["phpredis", "predis"]) {
    for (const database of [0, 3]) {
      for (const fault of ["stop", "freeze"]) {
        test(`${client}, database ${database}: throws after a ${fault}, and recovers`, NOT_HANGING, async (t) => {
          const { redis, store } = await connected(t, { client, database });
          await redis[fault]();
          await assert.rejects(store.swap("key", "a", null, MINUTE));
          await assert.rejects(store.keys());
          await redis.resume();

          await eventually(() => store.swap("later", null, "b", MINUTE));
          assert.equal(await redis.command("-n", database, "GET", "app:holdoff:later"), "b");
          assert.equal((await store.swap("later", null, null, MINUTE)).value, "b");
        });
      }
    }

    test(`${client}: leaves the application its own timeout`, async (t) => {
      const { store } = await connected(t, { client });
      assert.deepEqual((await store.clientCommand("blpop", ["queue"], 2)) ?? [], []);
    });

    for (const database of [0, 3]) {
      test(`${client}: leaves the application database ${database} and its own replies after a hang`, async (t) => {
        const { redis, store } = await connected(t, { client, database });
        await store.clientCommand("set", "mine", "kept");
        redis.freeze();
        await assert.rejects(store.swap("key", "a", "b", MINUTE));
        await redis.resume();
        assert.equal(await store.clientCommand("get", "mine"), "kept");
      });
    }

    test(`${client}: a cluster that hangs is bound by the client's own timeout`, NOT_HANGING, async (t) => {
      const cluster = await startCluster();
      t.after(() => cluster.close());
      const store = await startWorker(t, { client, port: cluster.port, cluster: true, timeout: 0.5 });
      await store.swap("key", null, "a", MINUTE);
      for (const node of cluster.nodes) node.freeze();
      await assert.rejects(store.swap("key", null, null, MINUTE));
      for (const node of cluster.nodes) await node.resume();
      assert.ok((await eventually(() => store.swap("key", "a", "b", MINUTE))).swapped);
    });
  }

  test("phpredis: stays out of the application's transaction", async (t) => {
    const { store } = await connected(t, { client: "phpredis" });
    await store.clientCommand("multi");
    await assert.rejects(store.swap("key", "a", "b", MINUTE), /transaction/);
    assert.deepEqual(await store.clientCommand("exec"), []);
  });
});

test("redisStore refuses what is not a client, and does not quote it", () => {
  for (const client of [undefined, null, "redis://:sesame@127.0.0.1", { password: "sesame" }]) {
    assert.throws(() => redisStore(client), { name: "TypeError", message: /^(?!.*sesame).*ioredis or node-redis/ });
  }
  assert.throws(() => redisStore(Promise.resolve()), /await it first/);
});
