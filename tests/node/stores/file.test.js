import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { fileStore } from "../../../pkg-js/stores/file.js";
import { LANGUAGES, startWorker, temporaryFolder } from "./support/workers.js";

const MINUTE = 60_000;
const AS_ROOT = { skip: process.geteuid() !== 0 && "only root can act as several users" };
const [ALICE, BOB, TEAM] = [60_001, 60_002, 60_003];

const modeOf = (path) => fs.statSync(path).mode & 0o7777;
const read = async (store, key) => (await store.swap(key, null, null, MINUTE)).value;
const write = (store, key, value, ttlMs = MINUTE) => store.swap(key, null, value, ttlMs);

for (const [language, otherLanguage] of [LANGUAGES, LANGUAGES.toReversed()]) {
  async function inNewFolder(t) {
    const folder = temporaryFolder(t);
    return { folder, store: await startWorker(t, { language, folder }) };
  }

  async function byDefault(t) {
    const temporary = temporaryFolder(t);
    const store = await startWorker(t, { language }, { env: { TMPDIR: `${temporary}/` } });
    return { temporary, folder: join(temporary, `holdoff-${process.geteuid()}`), store };
  }

  describe(`the file store in ${language}`, () => {
    test("is private to the user by default", async (t) => {
      const { folder, store } = await byDefault(t);
      await write(store, "key", "a");
      assert.equal(store.name, `file:${folder}`);
      assert.equal(modeOf(folder), 0o700);
      for (const name of fs.readdirSync(folder)) assert.equal(modeOf(join(folder, name)), 0o600);
    });

    test("refuses a default folder that is a link, or that others may write to", async (t) => {
      const { temporary, folder, store } = await byDefault(t);
      const elsewhere = fs.mkdtempSync(join(temporary, "elsewhere"));
      fs.symlinkSync(elsewhere, folder);
      await assert.rejects(write(store, "key", "a"), /is not a folder/);
      fs.unlinkSync(folder);
      fs.chmodSync(elsewhere, 0o777);
      fs.renameSync(elsewhere, folder);
      await assert.rejects(write(store, "key", "a"), /is not private/);
      assert.deepEqual(fs.readdirSync(folder), []);
    });

    test("refuses a default folder that another user made", AS_ROOT, async (t) => {
      const { folder, store } = await byDefault(t);
      fs.mkdirSync(folder, 0o700);
      fs.chownSync(folder, ALICE, ALICE);
      await assert.rejects(write(store, "key", "a"), /is not private/);
    });

    test("takes its folder from HOLDOFF_STORE, and makes it", async (t) => {
      const folder = join(temporaryFolder(t), "not", "yet");
      const store = await startWorker(t, { language }, { env: { HOLDOFF_STORE: ` ${folder}/\r` } });
      await write(store, "key", "a");
      assert.equal(store.name, `file:${folder}`);
      assert.equal(await read(fileStore(folder), "key"), "a");
    });

    for (const [mode, owner, groups] of [
      [0o770, 0, [TEAM]],
      [0o2770, 0, [TEAM]],
      [0o3770, 0, [TEAM]],
      [0o1777, 0, []],
      [0o700, BOB, []],
    ]) {
      test(`lets users share a folder of mode ${mode.toString(8)}`, AS_ROOT, async (t) => {
        const { folder, store: first } = await inNewFolder(t);
        const second = await startWorker(t, { language: otherLanguage, folder });
        fs.chownSync(folder, owner, TEAM);
        fs.chmodSync(folder, mode);
        // Into a folder of one user, only root can write as well.
        if (owner !== BOB) await first.becomeUser(ALICE, groups);
        await second.becomeUser(BOB, groups);

        await write(first, "key", "a");
        await write(first, "brief", "a", 1);
        await sleep(5);
        assert.ok((await second.swap("key", "a", "b", MINUTE)).swapped);
        assert.equal(await read(first, "key"), "b");
        assert.deepEqual(await second.keys(), ["key"]);
        const files = fs.readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".holdoff"));
        assert.equal(files.length, 1);
        assert.equal(modeOf(join(folder, files[0])) & 0o007, mode & 0o006);
      });
    }

    test("writes through no link", async (t) => {
      const { folder, store } = await inNewFolder(t);
      const outside = temporaryFolder(t);
      const precious = join(outside, "precious");
      fs.writeFileSync(precious, "precious");
      fs.symlinkSync(precious, join(folder, "holdoff.lock"));
      await assert.rejects(write(store, "key", "a"), /not a plain file/);
      fs.unlinkSync(join(folder, "holdoff.lock"));

      fs.symlinkSync(precious, join(folder, "soft.holdoff"));
      fs.symlinkSync(join(outside, "absent"), join(folder, "dangling.holdoff"));
      fs.linkSync(precious, join(folder, "hard.holdoff"));
      for (const key of ["soft", "dangling", "hard"]) await assert.rejects(write(store, key, "a"), /not a plain file/);
      assert.deepEqual(await store.keys(), []);
      assert.deepEqual(fs.readdirSync(outside), ["precious"]);
      assert.equal(fs.readFileSync(precious, "utf8"), "precious");
    });

    test("reads a file that was cut or changed at any byte as absent", async (t) => {
      const { folder, store } = await inNewFolder(t);
      const path = join(folder, "key.holdoff");
      await write(store, "key", "some state");
      const whole = fs.readFileSync(path);
      for (const [index, byte] of whole.entries()) {
        for (const damaged of [whole.subarray(0, index), whole.with(index, byte ^ 1), whole.with(index, 0xff)]) {
          fs.writeFileSync(path, damaged);
          assert.equal(await read(store, "key"), null, `at byte ${index}`);
        }
      }
      assert.ok((await write(store, "key", "a")).swapped);
      assert.equal(await read(store, "key"), "a");
    });

    test("reads no more of a huge file than a record can fill", async (t) => {
      const { folder, store } = await inNewFolder(t);
      await write(store, "key", "a");
      fs.truncateSync(join(folder, "key.holdoff"), 2 ** 36);
      assert.equal(await read(store, "key"), "a");
    });

    test("takes the lock over from a holder that was killed", async (t) => {
      const { folder, store } = await inNewFolder(t);
      const holder = await startWorker(t, { language: otherLanguage, folder });
      const rival = await startWorker(t, { language: otherLanguage, folder });
      await assert.rejects(holder.dieHoldingLock(), /ended/);
      const diedAt = Number(/\+(\d+) /.exec(fs.readFileSync(join(folder, "holdoff.lock"), "utf8"))[1]);

      const [{ now }] = await Promise.all([write(store, "key", "a"), rival.increment("counter", 100)]);
      assert.ok(now > diedAt + 500, "the lease is honoured");
      assert.equal(await read(store, "counter"), "100");
    });

    test("is not locked out by a damaged lock, or by one from before the clock was set back", async (t) => {
      const { folder, store } = await inNewFolder(t);
      const logs = ["\0".repeat(20_000), "+17", "junk\n", `+${Date.now() + 60 * MINUTE} abc\n`];
      for (const [index, log] of logs.entries()) {
        fs.writeFileSync(join(folder, "holdoff.lock"), log);
        assert.ok((await write(store, `key-${index}`, "a")).swapped);
      }
    });

    test("keeps its lock short", async (t) => {
      const { folder, store } = await inNewFolder(t);
      await store.increment("counter", 1000);
      assert.ok(fs.statSync(join(folder, "holdoff.lock")).size < 5000);
    });

    test("goes on sharing after its folder was removed", async (t) => {
      const { folder, store } = await inNewFolder(t);
      await write(store, "key", "a");
      fs.rmSync(folder, { recursive: true });
      await write(fileStore(folder), "key", "b");
      assert.equal(await read(store, "key"), "b");
    });

    test("removes expired files when a new key comes, and no file of anyone else", async (t) => {
      const { folder, store } = await inNewFolder(t);
      fs.writeFileSync(join(folder, "notes"), "mine");
      await write(store, "live", "a");
      for (const key of ["old-1", "old-2"]) await write(store, key, "a", 1);
      await sleep(5);
      fs.utimesSync(folder, 0, 0);
      await write(store, "new", "a");
      assert.deepEqual(fs.readdirSync(folder).sort(), ["holdoff.lock", "live.holdoff", "new.holdoff", "notes"]);
    });
  });
}

test("PHP's forks lose no update through the files that their parent had open", async (t) => {
  const store = await startWorker(t, { language: "php", folder: temporaryFolder(t) });
  await store.increment("counter", 1);
  await store.incrementInForks("counter", 2000, 4);
  assert.equal(await read(store, "counter"), "8001");
});

test("fileStore gives one store for each folder", (t) => {
  const folder = temporaryFolder(t);
  assert.equal(fileStore(`${folder}/`), fileStore(pathToFileURL(folder)));
  assert.notEqual(fileStore(folder), fileStore(join(folder, "other")));
});

test("fileStore refuses what is not a path, and does not quote it", () => {
  for (const folder of ["", " ", 5, null, {}, "a\0b", "redis://:sesame@127.0.0.1"]) {
    assert.throws(() => fileStore(folder), { name: "TypeError", message: /^(?!.*sesame).*must be a path/ });
  }
});
