// What each PHP client costs in CPU time. With --write, the tables go into docs/cost.md.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:https";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { RedisServer } from "../../../tests/node/stores/support/redis-server.js";
import { writeSection } from "../../write-section.js";
import { answer, listen } from "../api.js";
import { median } from "../calls.js";

const ALL = ["success", "retried", "queued", "create"];
const READS = ["success", "retried", "queued"];
/** A label, the client in clients.php, the calls that it makes, the client that it adds to, and its store. */
const ROWS = [
  ["Guzzle", "guzzle", ["success", "queued", "create"]],
  ["Guzzle's retries", "guzzle retries", READS, "Guzzle"],
  ["holdoff in Guzzle", "guzzle holdoff", ALL, "Guzzle"],
  ["holdoff in Guzzle, memory store", "guzzle holdoff", READS, "Guzzle", "memory"],
  ["holdoff in Guzzle, Redis", "guzzle holdoff", READS, "Guzzle", "redis"],
  ["holdoff around another PSR-18 client", "psr18 holdoff", ["success", "retried"], "Guzzle"],
  ["Symfony", "symfony", ["success", "queued", "create"]],
  ["Symfony's retries", "symfony retries", READS, "Symfony"],
  ["holdoff around Symfony", "symfony holdoff", ALL, "Symfony"],
  ["`curl_exec`", "curl", ["success", "create"]],
  ["holdoff's curl client", "curl holdoff", ALL, "`curl_exec`"],
  ["A call's two steps of the engine, alone", "steps", ["success"]],
  ["`explain`", "explain", ["success"]],
].map(([label, client, kinds, base, store = "default"]) => ({ label, client, kinds, base, store }));
const ROUNDS = { success: [30, 300], retried: [6, 12], queued: [9, 300], create: [15, 40] };

/** Clients take turns, so that a busy moment slows them all. The first third of the rounds warms them up. */
async function cpuPerCall(kind, setting, folder) {
  const workers = ROWS.filter(({ kinds }) => kinds.includes(kind)).map(({ label, client, store }) => {
    const job = JSON.stringify({ client, store, kind, ...setting });
    const script = fileURLToPath(new URL("worker.php", import.meta.url));
    // The default store, in a folder of its own.
    const env = { ...process.env, HOLDOFF_STORE: mkdtempSync(join(folder, "store-")) };
    const child = spawn("php", ["-d", "opcache.enable_cli=1", script, job], {
      env,
      stdio: ["pipe", "pipe", "inherit"],
    });
    return { label, child, lines: createInterface(child.stdout)[Symbol.asyncIterator](), samples: [] };
  });
  const [rounds, batch] = ROUNDS[kind];
  try {
    for (let round = 0; round < rounds; round++) {
      for (const { label, child, lines, samples } of workers) {
        child.stdin.write(`${batch}\n`);
        const { value } = await lines.next();
        if (!(Number(value) > 0)) throw new Error(`${label} failed: ${value}`);
        if (round >= rounds / 3) samples.push(Number(value));
      }
    }
  } finally {
    for (const { child } of workers) child.stdin.end();
  }
  return Object.fromEntries(workers.map(({ label, samples }) => [label, Math.round(median(samples))]));
}

async function listenWithTls(folder) {
  const [key, certificate] = [join(folder, "key.pem"), join(folder, "certificate.pem")];
  const flags = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1".split(" ");
  execFileSync("openssl", [...flags, "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate], {
    stdio: "ignore",
  });
  const server = createServer({ key: readFileSync(key), cert: readFileSync(certificate) }, (request, response) => {
    const { status, headers, body } = answer(request.url);
    request.resume().on("end", () => response.writeHead(status, headers).end(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `https://127.0.0.1:${server.address().port}`;
  return { origin, certificate, close: () => server.close().closeAllConnections() };
}

function table(cpu) {
  const added = ({ label, base }, kind) => (base && cpu[kind]?.[label] ? cpu[kind][label] - cpu[kind][base] : "");
  const cells = (row) => [
    row.label,
    cpu.success?.[row.label],
    added(row, "success"),
    cpu.retried?.[row.label],
    cpu.queued?.[row.label],
    cpu.create?.[row.label],
    added(row, "create"),
  ];
  const php = execFileSync("php", ["-r", "echo PHP_VERSION;"]);
  return [
    "| µs of CPU for each call | Success | added | Retried | Queued | POST over TLS | added |",
    "|---|--:|--:|--:|--:|--:|--:|",
    ...ROWS.map((row) => `| ${cells(row).join(" | ")} |`),
    "",
    `PHP ${php} with OPcache, on ${cpus().length} cores of ${cpus()[0].model}.`,
  ].join("\n");
}

const { values, positionals } = parseArgs({ options: { write: { type: "boolean" } }, allowPositionals: true });
const folder = mkdtempSync(join(tmpdir(), "holdoff-cost-"));
const [plain, tls, redis] = await Promise.all([listen(), listenWithTls(folder), RedisServer.start()]);
try {
  const cpu = {};
  for (const kind of positionals.length > 0 ? positionals : ALL) {
    const { origin } = kind === "create" ? tls : plain;
    cpu[kind] = await cpuPerCall(kind, { origin, certificate: tls.certificate, redisPort: redis.port }, folder);
  }
  console.log(table(cpu));
  if (values.write) await writeSection("cost-php", table(cpu), "cost.md");
} finally {
  await Promise.all([plain.close(), tls.close(), redis.close()]);
  rmSync(folder, { recursive: true, force: true });
}
