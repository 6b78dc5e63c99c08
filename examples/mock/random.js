import { createHash } from "node:crypto";

/**
 * A number in [0, 1) that depends only on its arguments.
 * @param {...(string | number)} seed
 * @returns {number}
 */
export function draw(...seed) {
  return createHash("sha256").update(JSON.stringify(seed)).digest().readUInt32BE() / 2 ** 32;
}
