import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { RedisServer } from "./support/redis-server.js";
import { HOUR_S, startApi } from "./support/sharing.js";
import { eventually, startWorker, temporaryFolder } from "./support/workers.js";

/** For each kind of store, how a Node and a PHP process open the same one. */
const STORES = {
  async file(t) {
    const folder = temporaryFolder(t);
    return { node: { language: "node", folder }, php: { language: "php", folder } };
  },
  async redis(t) {
    const redis = await RedisServer.start();
    t.after(() => redis.close());
    return { node: { client: "node-redis", port: redis.port }, php: { client: "predis", port: redis.port } };
  },
};

for (const [kind, open] of Object.entries(STORES)) {
  for (const [first, second] of [
    ["node", "php"],
    ["php", "node"],
  ]) {
    async function setUp(t) {
      const specs = await open(t);
      const start = (language, options) => startWorker(t, { ...specs[language], options });
      return { api: await startApi(t), start, worker: await start(first) };
    }

    describe(`what ${first} learns, ${second} knows through the ${kind} store`, { concurrency: 4 }, () => {
      test("a refusal holds back the same credential, and no other", async (t) => {
        const { api, start, worker } = await setUp(t);
        await api.call(worker, "/spent", "one");
        await worker.exit();

        const fresh = await start(second);
        assert.equal((await api.call(fresh, "/spent", "one")).attempts, 0);
        assert.equal(api.requests("one"), 1);
        assert.equal((await api.call(fresh, "/spent", "another")).attempts, 1);
      });

      test("a limit that the user gave is spent once between them", async (t) => {
        const { api, start } = await setUp(t);
        const options = { limit: { requests: 3, perMs: HOUR_S * 1000 }, maxWaitMs: 1000 };
        const workers = [await start(first, options), await start(second, options)];
        for (let round = 0; round < 4; round++) await Promise.all(workers.map((each) => api.call(each, "/open")));
        assert.ok(api.requests("usual") >= 1 && api.requests("usual") <= 3, `${api.requests("usual")} were sent`);
      });

      test("a fresh process lists the limits, and resets them for all", async (t) => {
        const { api, start, worker } = await setUp(t);
        await api.assertServes(worker, 2);
        await api.call(worker, "/spent", "one");

        const fresh = await start(second);
        await eventually(async () => {
          const { store, sharing, limits } = await fresh.limits();
          assert.deepEqual([store, sharing], [fresh.name, true]);
          assert.ok(
            limits.some(({ origin, limit, remaining }) => origin === api.url && limit === 9000 && remaining === 8998),
          );
          assert.ok(limits.some(({ blockedForMs }) => blockedForMs > (HOUR_S - 60) * 1000));
        });

        await fresh.reset();
        assert.deepEqual((await (await start(second)).limits()).limits, []);
        assert.equal((await api.call(worker, "/spent", "one")).attempts, 1);
      });

      test("no credential reaches a key or a value", async (t) => {
        const { api, start, worker } = await setUp(t);
        const secret = "Zq7xK2mVw9Lp4Rt8Ys3Nb6Hd";
        for (const route of ["open", "spent"]) {
          await worker.call(`${api.url}/${route}`, { Authorization: `Bearer ${secret}` }, {});
          await worker.call(`${api.url}/${route}`, { "X-Api-Key": secret, Cookie: `session=${secret}` }, {});
          await worker.call(`${api.url}/${route}?api_key=${secret}&other=${secret}`, {}, {});
          await worker.call(`${api.url}/${route}/hooks/${secret}`, {}, {});
          await worker.call(`${api.url}/bot1234:${secret}/${route}`, {}, {});
          await worker.call(`${api.url.replace("//", `//user:${secret}@`)}/${route}`, {}, {});
          await worker.call(`${api.url}/${route}`, {}, { account: secret });
        }
        await worker.exit();

        const fresh = await start(second);
        const keys = await fresh.keys();
        assert.ok(keys.length >= 2);
        const texts = [...keys, JSON.stringify(await fresh.limits())];
        for (const key of keys) texts.push((await fresh.swap(key, null, null, 1)).value);
        // A value may be Base64, from any offset.
        const decoded = texts.flatMap((text) => [0, 1, 2, 3].map((skip) => Buffer.from(text.slice(skip), "base64")));
        assert.match(decoded.join(), /127\.0\.0\.1/, "the values were decoded");
        for (const text of [...texts, ...decoded])
          assert.doesNotMatch(String(text), new RegExp(secret.slice(0, 12), "i"));
      });
    });
  }
}
