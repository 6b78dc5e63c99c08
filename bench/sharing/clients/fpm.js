import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const WORKERS = 16;

/**
 * Starts a pool whose temporary folder is `folder`, so that its default store is empty. The pool ends with this process.
 * @param {string} folder
 * @param {string} [store] The pool's HOLDOFF_STORE.
 * @returns {Promise<import("../../pacing/clients/node.js").Get>} Makes one web request, which makes one call.
 */
export async function startFpm(folder, store) {
  mkdirSync(folder);
  const socket = join(folder, "fpm.sock");
  const configuration = join(folder, "fpm.conf");
  const lines = [
    "[global]",
    `error_log = ${folder}/fpm.log`,
    "[www]",
    `listen = ${socket}`,
    "pm = static",
    `pm.max_children = ${WORKERS}`,
    "php_admin_value[ffi.enable] = true",
    `env[TMPDIR] = ${folder}`,
    store ? `env[HOLDOFF_STORE] = ${store}` : "",
  ];
  writeFileSync(configuration, lines.join("\n"));

  const version = execFileSync("php", ["-r", 'echo PHP_MAJOR_VERSION, ".", PHP_MINOR_VERSION;']);
  const flags = ["--nodaemonize", "--allow-to-run-as-root", "--fpm-config", configuration];
  const master = spawn(`/usr/sbin/php-fpm${version}`, flags, { stdio: ["ignore", "ignore", "inherit"] });
  master.on("exit", () => process.exit());
  process.on("SIGTERM", () => master.kill());
  await once(master, "spawn");
  while (!existsSync(socket)) await sleep(10);

  async function request(parameters) {
    const env = { REQUEST_METHOD: "GET", SCRIPT_FILENAME: join(import.meta.dirname, "page.php"), ...parameters };
    const { stdout } = await promisify(execFile)("/usr/bin/cgi-fcgi", ["-bind", "-connect", socket], { env });
    return { ok: stdout.endsWith("served") };
  }

  // A pool in service has compiled the plugin long ago.
  await request({});
  return (url, headers) => request({ API_URL: url, API_AUTHORIZATION: headers.Authorization });
}
