import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

// Nothing else is passed on: no real API key reaches an example, and no store is shared with the user's.
const { PATH, HOME } = process.env;

/** Runs a program to its end, and gives what it printed. Rejects if it fails. */
export async function run(program, args, { env, cwd } = {}) {
  try {
    return await promisify(execFile)(program, args, { cwd, env: { PATH, HOME, ...env }, timeout: 120_000 });
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

/** Starts a program that lasts as long as the test, and gives the match of its first line that fits `ready`. */
export async function start(t, program, args, ready) {
  const child = spawn(program, args, { env: { PATH, HOME }, stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => child.kill());
  await once(child, "spawn");
  for await (const line of createInterface(child.stdout)) {
    if (ready.test(line)) return line.match(ready);
  }
  throw new Error(`${program} ended before it was ready`);
}
