import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A redis-server on loopback that saves nothing. */
export class RedisServer {
  #folder = mkdtempSync(join(tmpdir(), "holdoff-redis-"));
  #process;

  static async start({ password, cluster = false } = {}) {
    const server = Object.assign(new RedisServer(), { password });
    for (;;) {
      server.port = await freePort();
      if (cluster) server.busPort = await freePort();
      try {
        await server.resume();
        return server;
      } catch (error) {
        // Another test can take a free port before Redis binds it.
        if (!error.message.includes("Address already in use")) throw error;
        await server.stop();
      }
    }
  }

  /** Starts it again after `stop`, or wakes it after `freeze`. */
  async resume() {
    if (this.#process) return void this.#process.kill("SIGCONT");
    const settings = { bind: "127.0.0.1", port: this.port, dir: this.#folder, save: "" };
    if (this.password) settings.requirepass = this.password;
    if (this.busPort) Object.assign(settings, { "cluster-enabled": "yes", "cluster-port": this.busPort });
    const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]);
    const child = spawn("redis-server", args, { stdio: ["ignore", "pipe", "inherit"] });
    this.#process = child;
    await new Promise((resolve, reject) => {
      let log = "";
      child.stdout.on("data", (text) => {
        log += text;
        if (log.includes("Ready to accept connections")) resolve();
      });
      child.on("error", reject).on("close", () => reject(new Error(`redis-server ended:\n${log}`)));
    });
  }

  /** Connections are still accepted, but nothing is answered. */
  freeze() {
    this.#process.kill("SIGSTOP");
  }

  async stop() {
    const child = this.#process;
    this.#process = undefined;
    if (child?.kill("SIGKILL")) await once(child, "exit");
  }

  async close() {
    await this.stop();
    rmSync(this.#folder, { recursive: true, force: true });
  }

  async command(...args) {
    const env = { ...process.env, REDISCLI_AUTH: this.password };
    const { stdout } = await promisify(execFile)("redis-cli", ["-h", "127.0.0.1", "-p", this.port, ...args], { env });
    return stdout.trim();
  }
}

/** Two masters, with half of the slots each. */
export async function startCluster() {
  const nodes = [await RedisServer.start({ cluster: true }), await RedisServer.start({ cluster: true })];
  await nodes[0].command("CLUSTER", "ADDSLOTSRANGE", 0, 8191);
  await nodes[1].command("CLUSTER", "ADDSLOTSRANGE", 8192, 16383);
  await nodes[0].command("CLUSTER", "MEET", "127.0.0.1", nodes[1].port, nodes[1].busPort);
  for (const node of nodes) {
    while (!(await node.command("CLUSTER", "INFO")).includes("cluster_state:ok")) await sleep(100);
  }
  return { nodes, port: nodes[0].port, close: () => Promise.all(nodes.map((node) => node.close())) };
}
