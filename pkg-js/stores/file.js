import { closeSync } from "node:fs";
import { chooseFolder, Folder } from "./file/folder.js";
import { withLock } from "./file/lock.js";
import { readRecord, writeRecord } from "./file/record.js";
import { checkKey, isKey } from "./key.js";

// The format and the lock are shared with PHP, and described in docs/sharing.md.
const SUFFIX = ".holdoff";
/** The most files that one swap looks at, to remove those that have expired. */
const SWEEP_FILES = 500;
/** One swap in this many sweeps even if no key is new. */
const SWEEP_ONE_IN = 4096;

/** @typedef {import("../index.js").Store} Store */

/** @type {Map<string, Store>} One for each folder, so that its clients share an engine. */
const stores = new Map();

/** @param {string | URL} [folder] */
export function fileStore(folder) {
  return stores.getOrInsertComputed(chooseFolder(folder), storeIn);
}

/**
 * @param {string} path
 * @returns {Store}
 */
function storeIn(path) {
  return {
    name: `file:${path}`,

    async swap(key, expected, next, ttlMs) {
      checkKey(key);
      const folder = new Folder(path);
      // A record that is whole needs no lock to be read. One that is not may be half written.
      const read = next === null && swapFile(folder, key + SUFFIX, null, null, 0);
      if (read && read.value !== null) return read;
      const result = await withLock(folder, (tookOver) => ({
        ...swapFile(folder, key + SUFFIX, expected, next, ttlMs),
        tookOver,
      }));
      const grew = result.swapped && expected === null && !folder.changedInSecondOf(result.now);
      if (grew || result.now % SWEEP_ONE_IN === 0) await sweep(folder, someOf(keysIn(folder)));
      return result;
    },

    async keys() {
      const folder = new Folder(path);
      return sweep(folder, keysIn(folder));
    },
  };
}

/**
 * @param {Folder} folder
 * @param {string} name
 * @param {string | null} expected
 * @param {string | null} next
 * @param {number} ttlMs
 */
function swapFile(folder, name, expected, next, ttlMs) {
  const now = Date.now();
  let file = folder.open(name);
  try {
    const value = file === null ? null : readRecord(file, now);
    if (next === null || value !== expected) return { swapped: false, value, now };
    file ??= folder.create(name);
    writeRecord(file, next, now + Math.ceil(ttlMs));
    return { swapped: true, value: null, now };
  } finally {
    if (file !== null) closeSync(file);
  }
}

/** @param {Folder} folder */
function keysIn(folder) {
  const names = folder.names().filter((name) => name.endsWith(SUFFIX));
  return names.map((name) => name.slice(0, -SUFFIX.length)).filter(isKey);
}

/** @param {string[]} keys */
function someOf(keys) {
  const start = Math.floor(Math.random() * keys.length);
  return [...keys.slice(start), ...keys.slice(0, start)].slice(0, SWEEP_FILES);
}

/**
 * Removes the files of those keys that have expired or are damaged, and returns the other keys.
 * @param {Folder} folder
 * @param {string[]} keys
 */
async function sweep(folder, keys) {
  const live = [];
  for (const key of keys) {
    const name = key + SUFFIX;
    const keepIfLive = () => {
      if (swapFile(folder, name, null, null, 0).value !== null) return true;
      folder.remove(name);
      return false;
    };
    if (folder.canOpen(name) && (await withLock(folder, keepIfLive))) live.push(key);
  }
  return live;
}
