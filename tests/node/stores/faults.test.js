import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { fileStore } from "../../../pkg-js/stores/file.js";
import { RedisServer } from "./support/redis-server.js";
import { HOUR_S, startApi, storeWarnings } from "./support/sharing.js";
import { CLIENTS, eventually, LANGUAGES, startWorker, temporaryFolder } from "./support/workers.js";

const MINUTE = 60_000;
const OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"];
const WITH_MOUNTS = { skip: spawnSync(OWN_MOUNTS[0], [...OWN_MOUNTS.slice(1), "true"]).status !== 0 };

async function startRedis(t) {
  const redis = await RedisServer.start();
  t.after(() => redis.close());
  return redis;
}

/** The worker's calls go on, on what it knows itself, and one event says so. */
async function assertGoesOnAlone(api, worker) {
  await api.assertServes(worker);
  await api.call(worker, "/spent", "alone");
  assert.equal((await api.call(worker, "/spent", "alone")).attempts, 0);
  assert.deepEqual(await storeWarnings(worker), ["store_unavailable"]);
}

describe("faults of Redis", { concurrency: 4 }, () => {
  for (const [client, language] of Object.entries(CLIENTS)) {
    async function setUp(t) {
      const [api, redis] = [await startApi(t), await startRedis(t)];
      const worker = await startWorker(t, { client, port: redis.port });
      const peer = () => startWorker(t, { client: language === "php" ? "ioredis" : "phpredis", port: redis.port });
      await api.assertServes(worker);
      return { api, redis, worker, peer };
    }

    for (const [fault, cause] of [
      ["unreachable, then restarted", "stop"],
      ["hanging", "freeze"],
    ]) {
      test(`${client}: ${fault}`, async (t) => {
        const { api, redis, worker, peer } = await setUp(t);
        await redis[cause]();
        await assertGoesOnAlone(api, worker);
        assert.equal((await worker.limits()).sharing, false);

        await redis.resume();
        const other = await peer();
        await api.assertShares(worker, other);
        await api.assertShares(other, worker);
        assert.equal((await worker.limits()).sharing, true);
        assert.ok((await worker.events()).some(({ reason }) => reason === "store_restored"));
      });
    }

    test(`${client}: flushed`, async (t) => {
      const { api, redis, worker, peer } = await setUp(t);
      await redis.command("FLUSHALL");
      await redis.command("SCRIPT", "FLUSH");
      await api.assertServes(worker);
      assert.deepEqual(await storeWarnings(worker), ["store_lost"]);
      await api.assertShares(worker, await peer());
    });
  }
});

// Each sits out a reservation's lease, so they run together.
describe("a worker is killed while it holds a reservation", { concurrency: true }, () => {
  for (const [language, otherLanguage] of [LANGUAGES, LANGUAGES.toReversed()]) {
    test(`${language} takes it over`, async (t) => {
      const [api, folder] = [await startApi(t), temporaryFolder(t)];
      const options = { limit: { concurrency: 1 } };
      const worker = await startWorker(t, { language, folder, options });
      const doomed = await startWorker(t, { language: otherLanguage, folder, options });
      const ended = assert.rejects(api.call(doomed, "/hang"), /ended/);
      await eventually(() => assert.equal(api.requests("usual"), 1));
      await doomed.kill();
      await ended;
      assert.equal((await api.call(worker, "/open", "usual", { maxWaitMs: 0 })).attempts, 0);
      await api.assertServes(worker);
      assert.deepEqual(await storeWarnings(worker), ["peer_lost"]);
    });
  }
});

for (const [language, otherLanguage] of [LANGUAGES, LANGUAGES.toReversed()]) {
  const clientOf = { node: "ioredis", php: "phpredis" };

  async function setUp(t) {
    const [api, folder] = [await startApi(t), temporaryFolder(t)];
    const worker = await startWorker(t, { language, folder });
    const peer = await startWorker(t, { language: otherLanguage, folder });
    await api.assertServes(worker);
    return { api, folder, worker, peer };
  }

  /** Replaces the one record in a folder. */
  async function rewrite(folder, change) {
    const store = fileStore(folder);
    const [key] = await store.keys();
    return eventually(async () => {
      const { value } = await store.swap(key, null, null, MINUTE);
      assert.ok((await store.swap(key, value, change(value), MINUTE)).swapped);
      return { written: change(value), read: async () => (await store.swap(key, null, null, MINUTE)).value };
    });
  }

  describe(`faults in ${language}`, { concurrency: 4 }, () => {
    test("a worker is killed while it holds the lock", async (t) => {
      const { api, worker, peer, folder } = await setUp(t);
      await assert.rejects(peer.dieHoldingLock(), /ended/);
      await api.assertServes(worker);
      assert.deepEqual(await storeWarnings(worker), ["peer_lost"]);
      await api.assertShares(worker, await startWorker(t, { language: otherLanguage, folder }));
    });

    test("the files are truncated", async (t) => {
      const { api, folder, worker, peer } = await setUp(t);
      for (const name of readdirSync(folder)) truncateSync(join(folder, name), 30);
      await api.assertServes(worker);
      assert.deepEqual(await storeWarnings(worker), ["store_lost"]);
      await api.assertShares(worker, peer);
    });

    test("the state is truncated", async (t) => {
      const { api, folder, worker, peer } = await setUp(t);
      const { written, read } = await rewrite(folder, (value) => value.slice(0, value.length / 2));
      await api.assertServes(worker);
      assert.deepEqual(await storeWarnings(worker), ["store_lost"]);
      await eventually(async () => {
        await api.assertServes(worker, 1);
        assert.notEqual(await read(), written);
      });
      await api.assertShares(worker, peer);
    });

    test("the state is of a newer version, and is left as it is", async (t) => {
      const { api, folder, worker, peer } = await setUp(t);
      const { written, read } = await rewrite(folder, (value) => value.replace(/\d+/, "9"));
      await api.assertServes(worker);
      assert.deepEqual(await storeWarnings(worker), ["store_unavailable"]);
      assert.equal(await read(), written);
      await api.assertShares(worker, peer);
    });

    for (const [fault, cause, cure] of [
      ["full", 'cat /dev/zero > "$0/filler" 2> /dev/null', 'rm "$0/filler"'],
      ["read-only", 'mount -o remount,ro "$0"', 'mount -o remount,rw "$0"'],
    ]) {
      test(`the disk is ${fault}`, WITH_MOUNTS, async (t) => {
        const [api, folder] = [await startApi(t), temporaryFolder(t)];
        // A small disk that only the two workers see.
        const script = `mount -t tmpfs -o size=4m,mode=700 holdoff "$0" && { ${cause}; exec "$@"; }`;
        const worker = await startWorker(
          t,
          { language, folder },
          { under: [...OWN_MOUNTS, "sh", "-c", script, folder] },
        );
        await assertGoesOnAlone(api, worker);

        const beside = ["nsenter", `--target=${worker.pid}`, "--user", "--mount", "--preserve-credentials"];
        execFileSync(beside[0], [...beside.slice(1), "sh", "-c", cure, folder]);
        await api.assertShares(worker, await startWorker(t, { language: otherLanguage, folder }, { under: beside }));
      });
    }

    for (const minutes of [-7, 7]) {
      test(`the host's clock is ${minutes} minutes off`, async (t) => {
        const [api, { port }] = [await startApi(t), await startRedis(t)];
        // Not through the faketime command, which fails on the semaphore that a killed process of its number left.
        const library = "/usr/$LIB/faketime/libfaketime.so.1";
        const env = { LD_PRELOAD: library, FAKETIME: `${minutes > 0 ? "+" : ""}${minutes}m`, DONT_FAKE_MONOTONIC: "1" };
        const skewed = await startWorker(t, { client: clientOf[language], port }, { env });
        const peer = await startWorker(t, { client: clientOf[otherLanguage], port });

        // Each is told to come back in an hour, by its own clock.
        for (const [teller, hearer, offset] of [
          [peer, skewed, minutes * MINUTE],
          [skewed, peer, 0],
        ]) {
          const { retryAt } = await api.assertShares(teller, hearer);
          const error = retryAt - (Date.now() + offset + HOUR_S * 1000);
          assert.ok(Math.abs(error) < MINUTE, `retryAt is off by ${error} ms`);
          await api.assertServes(hearer);
        }
        assert.deepEqual(await storeWarnings(skewed), ["clock_skew"]);
        assert.deepEqual(await storeWarnings(peer), []);
      });
    }
  });
}
