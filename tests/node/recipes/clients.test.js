// Runs each client's recipe from the manual, with the real package.
import assert from "node:assert/strict";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { beforeEach, describe, test } from "node:test";
import { createFetch, outcome } from "../../../pkg-js/dist/index.js";
import { watchLongTimers } from "./support/long-timers.js";
import { recipe } from "./support/samples.js";
import { refusal, serveInTurn, success } from "./support/scripted.js";

const DAY_MS = 86_400_000;
const ITEMS = "https://api.example.com/items";
const PROMPT = { model: "a-model", max_tokens: 10, messages: [{ role: "user", content: "Hello" }] };

process.env.API_KEY = "sk_test_example";
const { openai } = await import(recipe("OpenAI"));
const { anthropic } = await import(recipe("Anthropic"));
const { stripe } = await import(recipe("Stripe"));
const { octokit } = await import(recipe("Octokit"));
const { api: ky } = await import(recipe("ky"));
const { api: axios } = await import(recipe("axios"));

const data = (response) => response.data;

// `post` and `get` give the answer's JSON. `stream` gives its chunks, and `chunk` is what the server writes for one.
const clients = {
  OpenAI: {
    post: () => openai.chat.completions.create(PROMPT),
    get: () => openai.models.retrieve("a-model"),
    stream: () => openai.chat.completions.create({ ...PROMPT, stream: true }),
    chunk: (word) => `data: {"choices":[{"delta":{"content":"${word}"}}]}\n\n`,
    read: (chunk) => chunk.choices[0].delta.content,
    withTimer: () => openai.withOptions({ timeout: 600_000 }).chat.completions.create(PROMPT),
  },
  Anthropic: {
    post: () => anthropic.messages.create(PROMPT),
    get: () => anthropic.models.retrieve("a-model"),
    stream: () => anthropic.messages.create({ ...PROMPT, stream: true }),
    chunk: (word) => `event: content_block_delta\ndata: {"type":"content_block_delta","delta":{"text":"${word}"}}\n\n`,
    read: (chunk) => chunk.delta.text,
    withTimer: () => anthropic.messages.create(PROMPT, { timeout: 600_000 }),
  },
  Stripe: {
    post: () => stripe.customers.create({ name: "Hello" }),
    get: () => stripe.customers.retrieve("cus_1"),
    stream: () => stripe.quotes.pdf("qt_1"),
    withTimer: () => stripe.customers.create({ name: "Hello" }, { timeout: 80_000 }),
    dropsResponse: true,
  },
  Octokit: {
    post: () => octokit.rest.issues.create({ owner: "an", repo: "example", title: "Hello" }).then(data),
    get: () => octokit.rest.users.getAuthenticated().then(data),
    stream: () => octokit.request("GET /zen", { request: { parseSuccessResponseBody: false } }).then(data),
    dropsResponse: true,
  },
  ky: {
    post: () => ky.post(ITEMS, { json: PROMPT }).json(),
    get: () => ky.get(ITEMS).json(),
    stream: async () => (await ky.get(ITEMS)).body,
    withTimer: () => ky.post(ITEMS, { json: PROMPT, timeout: 10_000 }),
  },
  axios: {
    post: () => axios.post(ITEMS, PROMPT).then(data),
    get: () => axios.get(ITEMS).then(data),
    stream: () => axios.get(ITEMS, { responseType: "stream" }).then(data),
  },
};

function onEvent(t, type, listener) {
  const filtered = (event) => event.type === type && listener(event);
  subscribe("holdoff", filtered);
  t.after(() => unsubscribe("holdoff", filtered));
}

function letADayPassDuringTheWait(t) {
  const pass = watchLongTimers(t);
  onEvent(t, "retry", () => setImmediate(pass, DAY_MS));
}

beforeEach(() => createFetch().reset());

for (const [name, client] of Object.entries(clients)) {
  describe(name, () => {
    test("a refused POST outlasts the client's timer, and is sent again whole after the wait", async (t) => {
      const { requests } = await serveInTurn(t, refusal(1), success());
      letADayPassDuringTheWait(t);

      assert.equal((await client.post()).id, "first");
      const [refused, served] = requests;
      assert.equal(requests.length, 2);
      assert.match(served.body, /Hello/);
      assert.equal(served.body, refused.body);
      assert.ok(served.at - refused.at >= 1000);
    });

    if (client.withTimer) {
      test("with the client's usual timer, the same call would time out", async (t) => {
        await serveInTurn(t, refusal(1), success());
        letADayPassDuringTheWait(t);
        await assert.rejects(client.withTimer(), /timed out|timeout/i);
      });
    }

    test("the client does not retry what holdoff gave up on", { timeout: 20_000 }, async (t) => {
      const invitations = { "X-Should-Retry": "true", "Stripe-Should-Retry": "true", "X-RateLimit-Remaining": 0 };
      const { requests } = await serveInTurn(t, refusal(3600, invitations));
      const stops = [];
      onEvent(t, "stop", (event) => stops.push(event));

      await assert.rejects(
        client.get(),
        (error) => (error.status ?? error.statusCode ?? error.response.status) === 429,
      );
      assert.equal(stops.length, 1);
      assert.equal(requests.length, 1);
    });

    test("the caller learns when to return, after a refusal and after a call that was not sent", async (t) => {
      const { requests } = await serveInTurn(t, refusal(3600));
      const stops = [];
      onEvent(t, "stop", (event) => stops.push(event));

      const refused = await client.get().catch((error) => error);
      const notSent = await client.get().catch((error) => error);

      assert.equal(requests.length, 1);
      for (const { retryAt } of [client.dropsResponse ? stops[0] : outcome(refused), outcome(notSent)]) {
        assert.ok(retryAt > Date.now() + 3_000_000);
      }
    });

    test("a streamed answer arrives piece by piece after a refusal", { timeout: 20_000 }, async (t) => {
      const { stream, chunk = String, read = (bytes) => Buffer.from(bytes).toString() } = client;
      let open;
      await serveInTurn(t, refusal(0), (response) => {
        open = response.writeHead(200, { "Content-Type": "text/event-stream" });
        open.write(chunk("one"));
      });

      const words = [];
      for await (const piece of await stream()) {
        // The second is written only when the first has been read.
        if (words.push(read(piece)) === 1) open.end(chunk("two"));
      }
      assert.deepEqual(words, ["one", "two"]);
    });
  });
}

describe("a POST whose answer is lost", () => {
  const cut = (response) => response.destroy();

  test("is repeated under Stripe's idempotency key", async (t) => {
    const { requests } = await serveInTurn(t, cut, success());
    assert.equal((await clients.Stripe.post()).id, "first");
    const [first, second] = requests.map(({ headers }) => headers["idempotency-key"]);
    assert.match(first, /./);
    assert.equal(second, first);
  });

  for (const name of ["Octokit", "ky", "axios"]) {
    test(`is not repeated through ${name}`, async (t) => {
      const { requests } = await serveInTurn(t, cut, success());
      const error = await clients[name].post().catch((thrown) => thrown);
      assert.equal(outcome(error).processed, "maybe");
      assert.equal(requests.length, 1);
    });
  }
});
