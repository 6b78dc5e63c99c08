#!/usr/bin/env node
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { toJson, wasm } from "./engine/wasm.js";

const USAGE = `Usage: holdoff explain [FILE] [options]

Says what holdoff makes of an answer that "curl -i" printed, and why. Without FILE, or with -, it reads standard input.

  --profile NAME|FILE   a built-in profile, or the JSON file of your own (default: by the host of --url)
  --method METHOD       the request's method (default: GET)
  --url URL             the request's URL
  --json                print JSON

Example: curl -si https://api.example.com/items | holdoff explain`;

/** @param {string} path */
async function readText(path) {
  const bytes = await (path === "-" ? buffer(process.stdin) : readFile(path)).catch((error) => {
    throw new Error(`cannot read ${path}: ${error.message}`);
  });
  // PowerShell's > writes UTF-16.
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)];
  return new TextDecoder(encoding).decode(bytes);
}

/** @param {string} path */
async function readProfile(path) {
  const text = await readText(path);
  // Any other text would be taken for a profile's name.
  if (!text.trimStart().startsWith("{")) throw new Error(`${path} is not a JSON object`);
  return text;
}

/** @param {import("./index.js").Explanation & { evidence: string[] }} explanation */
function describe({ action, reason, code, waitMs, limit, remaining, resetInMs, evidence }) {
  const seconds = (/** @type {number | null} */ ms) => (ms === null ? null : `${ms / 1000} s`);
  const facts = Object.entries({ code, wait: seconds(waitMs), limit, remaining, "reset in": seconds(resetInMs) });
  return [
    `${action}: ${reason}`,
    ...facts.filter(([, value]) => value !== null).map(([name, value]) => `  ${name.padEnd(10)} ${value}`),
    "\nEvidence:",
    ...evidence.map((line) => `  ${line}`),
  ].join("\n");
}

async function main() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      profile: { type: "string" },
      method: { type: "string" },
      url: { type: "string" },
      json: { type: "boolean" },
      help: { type: "boolean", short: "h" },
    },
  });
  const { profile, method, url, json, help } = values;
  const [command, file = "-", ...extra] = positionals;
  if (help) return USAGE;
  if (command !== "explain") throw new Error(`the only command is explain\n\n${USAGE}`);
  if (extra.length > 0 || (file === "-" && process.stdin.isTTY)) throw new Error(`give one answer\n\n${USAGE}`);

  const input = {
    curl: await readText(file),
    // As curl does, it takes a URL with no scheme.
    request: { method, url: url?.trim().replace(/^(?!\w+:\/\/|\/)/, "https://") },
    profile: profile && /[./\\]/.test(profile) ? await readProfile(profile) : profile,
    now: Date.now(),
    evidence: true,
  };
  const explanation = wasm().explain(toJson(input));
  return json ? JSON.stringify(explanation, null, 2) : describe(explanation);
}

try {
  console.log(await main());
} catch (error) {
  console.error(`holdoff: ${/** @type {Error} */ (error).message}`);
  process.exitCode = 2;
}
