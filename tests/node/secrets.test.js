import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { createFetch, explain, HoldoffError, outcome } from "holdoff";
import { deadUrl, reply, serve } from "./support/server.js";

const SECRET = "Zq8xV3mK9pL2wR7tY4nB6cD1";
const HEADERS = `authorization proxy-authorization cookie x-api-key api-key apikey x-auth-token x-access-token
  private-token x-goog-api-key x-amz-security-token x-shopify-access-token ocp-apim-subscription-key x-unheard-of`;
const PARAMETERS = "api_key apikey apiKey key token access_token auth secret client_secret password sig unheard_of";

const PLANTS = [
  ...HEADERS.split(/\s+/).map((name) => [`the header ${name}`, "/items", { [name]: SECRET }]),
  ...PARAMETERS.split(" ").map((name) => [`the parameter ${name}`, `/items?${name}=${SECRET}`]),
  ["a bearer token", "/items", { Authorization: `Bearer ${SECRET}` }],
  ["a webhook's path", `/services/T0001/B0001/${SECRET}`],
  ["a bot's path", `/bot123456:${SECRET}/sendMessage`],
  ["the fragment", `/items#${SECRET}`],
];

/** Makes calls that retry, stop and fail unsent, and gives all that holdoff said or stored. */
async function allOutput(url, headers, options) {
  const output = [];
  const values = new Map();
  const store = {
    name: "spy",
    keys: () => values.keys(),
    swap(key, expected, next) {
      output.push(key, next, next && Buffer.from(next, "base64").toString("latin1"));
      const value = values.get(key) ?? null;
      const swapped = next !== null && value === expected;
      if (swapped) values.set(key, next);
      return { swapped, value: swapped ? null : value, now: Date.now() };
    },
  };
  const fetch = createFetch({ store, retries: 1, onEvent: (event) => output.push(event), ...options });
  for (let call = 0; call < 2; call++) {
    const result = await fetch(url, { headers }).catch((error) => error);
    output.push(outcome(result), result instanceof HoldoffError && result, await fetch.limits());
  }
  return inspect(output, { depth: null, maxArrayLength: null, maxStringLength: null });
}

function assertKept(output) {
  assert.match(output, /type: 'stop'/);
  assert.ok(!output.toLowerCase().includes(SECRET.toLowerCase()), output);
}

test("no secret reaches an event, an outcome, an error or a store", { concurrency: true }, async (t) => {
  const planted = PLANTS.map(([where, path, headers]) =>
    t.test(`from ${where}`, async (t) => {
      const limit = { "x-ratelimit-limit": 100, "x-ratelimit-remaining": 9, "x-ratelimit-reset": 60 };
      const body = { error: { code: "rate_limited", message: `The key ${SECRET} is over its limit` } };
      const server = await serve(t, reply(503, limit), reply(429, { "retry-after": 3600 }, body));
      const output = await allOutput(server.url + path, headers);
      assert.match(output, /HoldoffError/);
      assertKept(output);
    }),
  );
  await Promise.all(planted);
});

test("nor one that the server echoes as its error code or request id", async (t) => {
  const response = { status: 401, headers: { "x-request-id": SECRET }, body: JSON.stringify({ code: SECRET }) };
  const server = await serve(t, reply(response.status, response.headers, response.body));
  const headers = { authorization: `Bearer ${SECRET}` };
  assertKept(
    (await allOutput(server.url, headers)) + inspect(explain({ request: { url: server.url, headers }, response })),
  );
});

test("nor one in the URL's user info, a failed connection's URL or the account option", async (t) => {
  const url = await deadUrl(t);
  assertKept(await allOutput(url.replace("//", `//user:${SECRET}@`)));
  assertKept(await allOutput(`${url}/?key=${SECRET}`, {}, { account: SECRET }));
});
