// Node has no flock, so the lock is a log. A process appends a claim, and holds the lock if its claim is the first
// since the last release. Appends have one order, so all who read the log agree on the holder, also when one claim
// takes over from another whose lease ran out.

import { closeSync, constants, ftruncateSync, writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { readText } from "./record.js";

const NAME = "holdoff.lock";
const RELEASE = "-";
const CLAIMS = /\+(\d+) \w+\n/g;
const LEASE_MS = 500;
/** A claim this far ahead of a later one was made before the clock was set back. */
const CLOCK_STEP_MS = 5000;
const GIVE_UP_MS = 2000;
const LONGEST_PAUSE_MS = 16;
const LONGEST_LOG = 4000;

/**
 * Runs `work` while no other process can. The lock is never held across an `await`.
 * @template T
 * @param {import("./folder.js").Folder} folder
 * @param {(tookOver: boolean) => T} work It is told if the last holder never let go.
 * @returns {Promise<T>}
 */
export async function withLock(folder, work) {
  const log = folder.open(NAME, constants.O_APPEND) ?? folder.create(NAME, constants.O_APPEND);
  try {
    let pause = 1;
    for (let waited = 0; waited < GIVE_UP_MS; waited += pause) {
      const claimedAt = Date.now();
      const claim = `+${claimedAt} ${process.pid}x${Math.random().toString(36).slice(2, 8)}\n`;
      writeSync(log, claim);
      const text = readText(log);
      // A read that raced with the log's shortening can miss earlier claims. A second read cannot.
      const isFirst = text.includes(RELEASE + claim);
      const holders = isFirst ? [claim] : holdersIn(text);
      const won = isFirst || (holders[0] === claim && holdersIn(readText(log))[0] === claim);
      if (won && isFresh(claimedAt)) {
        try {
          return work(holders.length > 1);
        } finally {
          if (isFresh(claimedAt)) release(log, text.length);
        }
      }
      await sleep(pause);
      pause = Math.min(2 * pause, LONGEST_PAUSE_MS);
    }
    throw new Error(`The lock in ${folder.path} stayed busy for ${GIVE_UP_MS} ms`);
  } finally {
    closeSync(log);
  }
}

/**
 * The claims that have held the lock since its last release, the latest first.
 * @param {string} text
 */
function holdersIn(text) {
  /** @type {string[]} */
  let holders = [];
  let heldSince = Number.NEGATIVE_INFINITY;
  for (const [claim, time] of text.slice(text.lastIndexOf(RELEASE) + 1).matchAll(CLAIMS)) {
    const age = Number(time) - heldSince;
    if (age > LEASE_MS || age < -CLOCK_STEP_MS) [holders, heldSince] = [[claim, ...holders], Number(time)];
  }
  return holders;
}

/**
 * A process that was paused for half its lease does nothing more with it, and lets it run out.
 * @param {number} claimedAt
 */
function isFresh(claimedAt) {
  return Date.now() - claimedAt < LEASE_MS / 2;
}

/**
 * @param {number} log
 * @param {number} length
 */
function release(log, length) {
  // One byte stays, because ext4 flushes a file that was cut to nothing.
  if (length > LONGEST_LOG) ftruncateSync(log, 1);
  else writeSync(log, RELEASE);
}
