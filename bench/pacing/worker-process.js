import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

/**
 * @typedef {object} Job
 * @property {number} startAt
 * @property {string} clockUrl
 * @property {number} concurrency
 * @property {number | null} perSecond The true limit, for the client that is told it.
 * @property {{ id: number, url: string, key: string, dueAt: number }[]} calls
 *
 * @typedef {object} Ending One call, as its caller saw it.
 * @property {number} id
 * @property {number} beganAt
 * @property {number} endedAt
 * @property {boolean} ok
 * @property {number | null} [retryAt]
 */

/**
 * Starts a client in a process of its own. A worker prints a line when it has loaded, reads a `Job`,
 * and prints an `Ending` for each call.
 * @param {string[]} command
 * @param {Record<string, string>} env
 */
export async function startWorker([program, ...args], env) {
  const child = spawn(program, args, {
    stdio: ["pipe", "pipe", "inherit"],
    env: { ...process.env, ...env },
  });
  const closed = once(child, "close");
  const lines = createInterface(child.stdout);
  await Promise.race([once(lines, "line"), closed]);
  if (child.exitCode !== null) throw new Error(`${args.join(" ")} did not start`);
  return {
    closed,
    /**
     * @param {Job} job
     * @param {(ending: Ending) => void} onEnding
     */
    run(job, onEnding) {
      lines.on("line", (line) => onEnding(JSON.parse(line)));
      child.stdin.end(JSON.stringify(job));
    },
    stop() {
      child.kill();
      return closed;
    },
  };
}
