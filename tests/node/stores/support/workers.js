import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const PROGRAMS = {
  node: [process.execPath, here("worker.js")],
  php: ["php", here("../../../php/Stores/worker.php")],
};
export const LANGUAGES = Object.keys(PROGRAMS);
/** Each Redis client, and its language. */
export const CLIENTS = { ioredis: "node", "node-redis": "node", phpredis: "php", predis: "php" };

/**
 * Starts a process that opens the store in `spec`, so that one test serves both languages. The result's methods are
 * the worker's operations. It ends with the test. `under` is a command that runs the worker.
 */
export async function startWorker(t, spec, { env = {}, under = [] } = {}) {
  const [program, ...args] = [...under, ...PROGRAMS[spec.language ?? CLIENTS[spec.client]], JSON.stringify(spec)];
  const child = spawn(program, args, {
    env: { ...process.env, HOLDOFF_STORE: undefined, ...env },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  child.stdin.on("error", () => {});

  async function ask(operation, ...args) {
    child.stdin.write(`${JSON.stringify([operation, args])}\n`);
    const { value: line, done } = await lines.next();
    if (done) throw new Error("The worker ended");
    const { result, error } = JSON.parse(line);
    if (error !== undefined) throw new Error(error);
    return result;
  }

  async function kill() {
    child.stdin.end();
    child.kill("SIGKILL");
    await exited;
  }

  async function exit() {
    child.stdin.end();
    await exited;
  }

  t.after(kill);
  const known = { name: await ask("name"), pid: child.pid, kill, exit };
  return new Proxy(known, { get: (_, key) => known[key] ?? (key === "then" ? undefined : ask.bind(null, key)) });
}

export function temporaryFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "holdoff-test-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Tries until `attempt` stops throwing. */
export async function eventually(attempt) {
  const deadline = performance.now() + 45_000;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (performance.now() > deadline) throw error;
      await sleep(50);
    }
  }
}
