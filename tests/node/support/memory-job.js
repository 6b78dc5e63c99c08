// Runs one job in a process of its own, and prints by how many bytes its memory grew.
import { openAsBlob } from "node:fs";
import { createFetch } from "holdoff";
import { collectGarbage, times } from "./client.js";

const [job, file] = process.argv.slice(2);
const LIMIT = new Map([
  ["x-ratelimit-limit", "1000000000"],
  ["x-ratelimit-remaining", "999999999"],
  ["x-ratelimit-reset", "3600"],
]);

async function heldBytes() {
  await collectGarbage();
  // `external` covers buffers and the wasm's memory.
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

/** Growth over the last four fifths of `count` calls. */
async function overCalls(count, call) {
  const fetch = createFetch({ fetch: async () => ({ status: 200, headers: LIMIT }) });
  const run = async (from, to) => {
    for (let start = from; start < to; start += 100)
      await Promise.all(times(100, (index) => call(fetch, start + index)));
    return heldBytes();
  };
  const warm = await run(0, count / 5);
  return (await run(count / 5, count)) - warm;
}

/** The most that is held while the bodies of two attempts are read. */
async function whileUploading(makeArguments) {
  const start = await heldBytes();
  let [most, attempts] = [0, 0];
  const fetch = createFetch({
    async fetch(input, init) {
      let read = 0;
      for await (const chunk of init.body?.stream?.() ?? init.body ?? input.body) {
        read += chunk.length;
        if (read % 2 ** 26 < chunk.length) most = Math.max(most, (await heldBytes()) - start);
      }
      if (read < 2 ** 28) throw new Error(`Only ${read} bytes were sent`);
      return new Response("", { status: attempts++ ? 200 : 429, headers: { "retry-after": "0" } });
    },
  });
  await fetch(...(await makeArguments("http://api.test", await openAsBlob(file))));
  return most;
}

const { signal } = new AbortController();
const post = (body) => ({ method: "POST", body, duplex: "half" });
const letters = (index) => [...String(index)].map((digit) => "abcdefghij"[digit]).join("");

const JOBS = {
  "a million calls": () => overCalls(1_000_000, (fetch) => fetch("http://api.test/items")),
  "100,000 hosts": () => overCalls(100_000, (fetch, index) => fetch(`http://host${index}.test/items`)),
  "100,000 keys": () =>
    overCalls(100_000, (fetch, index) => fetch("http://api.test", { headers: { "x-api-key": `${index}` } })),
  "100,000 paths": () => overCalls(100_000, (fetch, index) => fetch(`http://api.test/${letters(index)}`)),
  "100,000 timed calls on one signal": () =>
    overCalls(100_000, (fetch) => fetch("http://api.test", { signal, holdoff: { timeoutMs: 60_000 } })),
  "50,000 signals": () =>
    overCalls(50_000, (fetch) => fetch("http://api.test", { signal: new AbortController().signal })),
  "a file": () => whileUploading((url, blob) => [url, post(blob)]),
  "a stream": () => whileUploading((url, blob) => [url, post(blob.stream())]),
  "a body factory": () => whileUploading((url, blob) => [url, post(() => blob.stream())]),
  "a Request made from a stream": () => whileUploading((url, blob) => [new Request(url, post(blob.stream()))]),
  "a form with a file": () =>
    whileUploading((url, blob) => {
      const form = new FormData();
      form.append("file", blob, "large.bin");
      return [url, post(form)];
    }),
};

console.log(await JOBS[job]());
