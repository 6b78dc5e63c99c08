import { fstatSync, readSync, writeSync } from "node:fs";
import { crc32 } from "node:zlib";

const HEAD = /^(holdoff1 (\d{1,10}) )(\d{1,16}) (\d{1,9})\n/;
/** Twice the longest record. A damaged file must not use up the memory. */
const LONGEST = 8 << 20;

/**
 * The whole of an open file, wherever its position is.
 * @param {number} file
 */
export function readText(file) {
  const bytes = Buffer.allocUnsafe(Math.min(fstatSync(file).size, LONGEST));
  return bytes.toString("latin1", 0, readSync(file, bytes, 0, bytes.length, 0));
}

/**
 * The value in a file, or null if it is damaged or has expired.
 * @param {number} file
 * @param {number} now
 */
export function readRecord(file, now) {
  const text = readText(file);
  const match = HEAD.exec(text);
  if (!match) return null;
  const [head, unchecked, checksum, expiresAt, length] = match;
  const end = head.length + Number(length);
  const intact = crc32(text.slice(unchecked.length, end)) === Number(checksum);
  return intact && now < Number(expiresAt) ? text.slice(head.length, end) : null;
}

/**
 * Writes in place. What is left of a longer record lies past the stated length, and is never read.
 * @param {number} file
 * @param {string} value
 * @param {number} expiresAt
 */
export function writeRecord(file, value, expiresAt) {
  const checked = `${expiresAt} ${value.length}\n${value}`;
  const record = `holdoff1 ${crc32(checked)} ${checked}`;
  if (writeSync(file, record, 0) < record.length) throw new Error("The file store's disk is full");
}
