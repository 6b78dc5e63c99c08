import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "../../../examples/mock/listen.js";
import { callId } from "./recorded.js";

const configuration = (address, { limits: [{ limit, windowMs }], refusesWith }) => `
  daemon off;
  master_process off;
  pid nginx.pid;
  events {}
  http {
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    log_format arrivals '$msec $status $uri';
    access_log arrivals.log arrivals;
    limit_req_zone $server_port zone=all:1m rate=${(limit * 1000) / windowMs}r/s;
    limit_req_status ${refusesWith};
    server {
      listen ${address};
      location / { limit_req zone=all burst=${limit - 1} nodelay; empty_gif; }
    }
  }`;

/**
 * nginx's `limit_req`, which is a token bucket. The counts come from its access log.
 * @param {import("../rows.js").Row} row
 * @param {import("../trial.js").Setting} setting
 * @returns {Promise<import("./recorded.js").Server>}
 */
export async function startNginx(row, { folder }) {
  const { url, close: freePort } = await listen(() => {});
  await freePort();
  await writeFile(join(folder, "nginx.conf"), configuration(new URL(url).host, row));
  const nginx = spawn("nginx", ["-p", folder, "-c", "nginx.conf", "-e", "error.log"], {
    stdio: "inherit",
    env: { PATH: `${process.env.PATH}:/usr/sbin` },
  });
  const exited = once(nginx, "exit");
  // It writes this file once it listens.
  while (!existsSync(join(folder, "nginx.pid"))) {
    if (await Promise.race([exited, sleep(10)])) throw new Error("nginx did not start");
  }

  async function stop() {
    nginx.kill();
    await exited;
    const log = await readFile(join(folder, "arrivals.log"), "utf8");
    return [...log.matchAll(/^(\S+) (\d+) (\S+)$/gm)].map(([, seconds, status, path]) => ({
      at: seconds * 1000,
      id: callId(path),
      status: Number(status),
    }));
  }
  return { url, stop };
}
