import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { node } from "./support/client.js";

const folder = mkdtempSync(join(tmpdir(), "holdoff-test-"));
after(() => rmSync(folder, { recursive: true }));

function saved(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const holdoff = (args, input) => node(["pkg-js/cli.js", ...args], { input });
const verdict = async (args, input) => JSON.parse((await holdoff(["explain", "--json", ...args], input)).stdout);
const THROTTLE = 'HTTP/2 429 \r\nretry-after: 47\r\n\r\n{"code":"rate_limit_exceeded"}';

test("it prints the verdict and its evidence", async () => {
  const { code, stdout } = await holdoff(["explain"], THROTTLE);
  assert.equal(code, 0);
  assert.match(stdout, /^retry: rate_limited\n.*wait +47 s\n.*Evidence:\n.*header retry-after/s);
});

for (const [form, content] of Object.entries({
  "with Unix line ends": THROTTLE.replaceAll("\r", ""),
  "with a byte order mark": `\ufeff${THROTTLE}`,
  "as PowerShell saves it": Buffer.from(`\ufeff${THROTTLE}`, "utf16le"),
  "after an interim answer and a redirect": `HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 302 Found\r\nLocation: /b\r\n\r\n${THROTTLE}`,
})) {
  test(`it reads a file ${form}`, async () => {
    const { action, waitMs } = await verdict([saved("answer.txt", content)]);
    assert.deepEqual([action, waitMs], ["retry", 47_000]);
  });
}

test("--method says whether a repeat is safe", async () => {
  const fault = "HTTP/1.1 502 Bad Gateway\n\n";
  assert.equal((await verdict([], fault)).action, "retry");
  assert.equal((await verdict(["--method", "post"], fault)).reason, "unsafe_to_repeat");
});

test("a profile is chosen by its name, its file or the URL's host", async () => {
  const own = saved("own.json", '\ufeff{ "version": 1, "name": "own", "extends": "danadresse" }');
  for (const args of [
    ["--profile", "danadresse"],
    ["--profile", own],
    ["--url", "api.danadresse.dk/autocomplete"],
  ]) {
    assert.equal((await verdict(args, THROTTLE)).reason, "quota_spent");
  }
});

for (const [args, input, message] of [
  [[], "", /the only command is explain/],
  [["explain", "--profil", "x"], "", /--profil/],
  [["explain", "absent.txt"], "", /cannot read absent.txt/],
  [["explain"], '{"only":"a body"}', /curl -i/],
  [["explain", "--profile", "githb"], THROTTLE, /githb.*github/],
  [["explain", "--profile", saved("cut.json", '{ "name": ')], THROTTLE, /not valid JSON/],
  [["explain", "--profile", saved("own.yaml", "name: own")], THROTTLE, /own.yaml is not a JSON object/],
]) {
  test(`bad input gets a message that names the cause: ${message}`, async () => {
    const { code, stdout, stderr } = await holdoff(args, input);
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /^\s+at /m);
  });
}
