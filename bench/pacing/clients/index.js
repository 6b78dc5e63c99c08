import { join } from "node:path";

/**
 * @typedef {object} Client
 * @property {string} name
 * @property {string} title
 * @property {string[]} command Starts its worker.
 * @property {string} bare The client of its language that neither retries nor paces.
 * @property {boolean} [judged] It must meet the targets.
 * @property {(storeFolder: string) => Record<string, string>} [env]
 */

const node = (name, title) => ({
  name,
  title,
  command: [process.execPath, join(import.meta.dirname, "worker.js"), name],
  bare: "fetch",
});

const php = (name, title) => ({
  name,
  title,
  command: ["php", "-d", "display_errors=stderr", join(import.meta.dirname, "worker.php"), name],
  bare: "guzzle-bare",
  // The default kind of store, but empty, and shared with no other process.
  env: (storeFolder) => ({ HOLDOFF_STORE: storeFolder }),
});

/** @type {Client[]} */
export const clients = [
  { ...node("holdoff", "holdoff, Node"), judged: true },
  { ...php("holdoff-guzzle", "holdoff, Guzzle pool"), judged: true },
  node("ky", "ky"),
  node("got", "got"),
  node("undici", "undici"),
  node("bottleneck", "ky and Bottleneck, told the limit"),
  php("guzzle", "Guzzle"),
  php("symfony", "Symfony"),
  node("dealmachine", "DealMachine's guide"),
  node("danadresse", "Danadresse's guide"),
];

/** @type {Client[]} Run only to be measured against. */
export const bareClients = [node("fetch", "fetch"), php("guzzle-bare", "Guzzle, no retries")];
