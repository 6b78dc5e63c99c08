import assert from "node:assert/strict";
import { test } from "node:test";
import { RULES } from "./support/conformance.js";
import { RedisServer, startCluster } from "./support/redis-server.js";
import { CLIENTS, LANGUAGES, startWorker, temporaryFolder } from "./support/workers.js";

/** Each process writes what one of the other language reads, and then they all contend for one counter. */
async function conform(t, specs, increments) {
  const workers = await Promise.all(specs.map((spec) => startWorker(t, spec)));
  const labels = specs.map((spec) => spec.client ?? spec.language);
  let count = 0;
  for (const [index, worker] of workers.entries()) {
    const other = (index + workers.length / 2) % workers.length;
    for (const [rule, check] of Object.entries(RULES)) {
      await t.test(`${labels[index]} with ${labels[other]}: ${rule}`, () =>
        check(worker, workers[other], `k${++count}`),
      );
    }
  }

  await t.test("no update is lost when Node and PHP contend", async (t) => {
    const all = [...workers, ...(await Promise.all(specs.map((spec) => startWorker(t, spec))))];
    await Promise.all(all.map((worker) => worker.increment("counter", increments)));
    assert.equal((await workers[0].swap("counter", null, null, 1)).value, String(all.length * increments));
  });
}

const everyClient = (spec) => Object.keys(CLIENTS).map((client) => ({ client, ...spec }));

test("the file store", (t) => {
  const folder = temporaryFolder(t);
  const specs = LANGUAGES.map((language) => ({ language, folder }));
  return conform(t, specs, 3000);
});

test("the Redis store", async (t) => {
  const redis = await RedisServer.start();
  t.after(() => redis.close());
  await conform(t, everyClient({ port: redis.port }), 100);
});

test("the Redis store, on connections with a password, a database, a prefix and a serializer", async (t) => {
  const redis = await RedisServer.start({ password: "sesame" });
  t.after(() => redis.close());
  const prefix = "app[1]*:";
  await conform(t, everyClient({ port: redis.port, password: "sesame", database: 3, prefix, serializer: true }), 20);
  const names = (await redis.command("-n", 3, "KEYS", "*")).split("\n");
  assert.ok(names.every((name) => name.startsWith(`${prefix}holdoff:`)));
  assert.equal(await redis.command("DBSIZE"), "0");
});

test("the Redis store, on a cluster", async (t) => {
  const cluster = await startCluster();
  t.after(() => cluster.close());
  await conform(t, everyClient({ port: cluster.port, cluster: true, prefix: "app:" }), 20);
});
