import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

const MINUTE = 60_000;
const EVERY_ASCII = String.fromCharCode(...Array(128).keys());

const read = async (store, key) => (await store.swap(key, null, null, MINUTE)).value;

async function assertSwap(store, [key, expected, next], result) {
  const { swapped, value } = await store.swap(key, expected, next, MINUTE);
  assert.deepEqual({ swapped, value }, result);
}

const DONE = { swapped: true, value: null };
const found = (value) => ({ swapped: false, value });

/** What every store does. Each rule gets two handles on one store, and a key of its own. */
export const RULES = {
  async "reading an absent key leaves it absent"(one, other, key) {
    await assertSwap(one, [key, null, null], found(null));
    assert.ok(!(await other.keys()).includes(key));
  },

  async "it swaps only against what is stored"(one, other, key) {
    await assertSwap(one, [key, "a", "b"], found(null));
    await assertSwap(one, [key, null, "a"], DONE);
    await assertSwap(other, [key, null, "b"], found("a"));
    await assertSwap(other, [key, "A", "b"], found("a"));
    await assertSwap(other, [key, "a", "b"], DONE);
    await assertSwap(one, [key, "a", "c"], found("b"));
  },

  async "a read changes nothing, even if it expects the value"(one, other, key) {
    await one.swap(key, null, "a", MINUTE);
    await assertSwap(other, [key, "a", null], found("a"));
    assert.equal(await read(one, key), "a");
  },

  async "an empty value is not an absent one"(one, other, key) {
    await assertSwap(one, [key, "", "a"], found(null));
    await assertSwap(one, [key, null, ""], DONE);
    await assertSwap(other, [key, null, "a"], found(""));
    await assertSwap(other, [key, "", "a"], DONE);
  },

  async "values come back exactly, longer or shorter than the last"(one, other, key) {
    let last = null;
    for (const value of [EVERY_ASCII, "x".repeat(200_000), "0", "00", "1e3", "1000", "i:5;", " a\r\n", "=", "null"]) {
      if (last !== null) await assertSwap(one, [key, value, "never"], found(last));
      await assertSwap(one, [key, last, value], DONE);
      assert.equal(await read(other, key), value);
      last = value;
    }
  },

  async "a value expires, and reading does not prolong it"(one, other, key) {
    await one.swap(key, null, "a", 100);
    await read(other, key);
    await sleep(120);
    await assertSwap(other, [key, "a", "b"], found(null));
    assert.ok(!(await one.keys()).includes(key));
    await assertSwap(other, [key, null, "b"], DONE);
  },

  async "each swap sets the lifetime anew"(one, other, key) {
    await one.swap(key, null, "a", 40 * 24 * 60 * MINUTE);
    await assertSwap(other, [key, "a", "b"], DONE);
    await other.swap(key, "b", "c", 1);
    await sleep(20);
    assert.equal(await read(one, key), null);
  },

  async "it tells the time in whole epoch milliseconds"(one, _, key) {
    for (const next of [null, "a", "b"]) {
      const before = Date.now();
      const { now } = await one.swap(key, null, next, MINUTE);
      assert.ok(Number.isInteger(now) && before <= now && now <= Date.now(), `${now} is not ${before}`);
    }
  },

  async "it lists each key once, as it was given"(one, other, key) {
    const keys = [...Array.from({ length: 20 }, (_, index) => `${key}-${index}`), `${key}-`.padEnd(64, "z")];
    for (const each of keys) await one.swap(each, null, each, MINUTE);
    const listed = (await other.keys()).filter((each) => each.startsWith(`${key}-`));
    assert.deepEqual(listed.sort(), keys.sort());
  },

  async "a key of digits stays text"(one, other, key) {
    const digits = key.replace(/\D/g, "");
    await one.swap(digits, null, "a", MINUTE);
    assert.ok((await other.keys()).includes(digits));
  },

  async "it refuses a key of another form"(one) {
    for (const key of ["", "../up", "a/b", "A", "a\n", "a*", "x".repeat(65)]) {
      await assert.rejects(async () => one.swap(key, null, "a", MINUTE), /key is 1 to 64/);
    }
  },
};
