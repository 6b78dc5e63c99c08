// A create whose answer is lost may or may not have happened. holdoff does not send it again: it says
// "maybe", and the caller looks first. Here every fifth answer is lost, and some requests fail unprocessed.
import { createFetch, outcome } from "holdoff";
import { startMock } from "../mock/index.js";

const mock = await startMock({ api: "danadresse", limit: 1000, loseEvery: 5, faultRate: 0.15 });
const fetch = createFetch({ profile: "danadresse" });
const webhooks = `${mock.url}/api/v1/webhooks`;
const headers = { "X-Api-Key": "mock", "Content-Type": "application/json" };

/** @param {string} url */
async function findWebhook(url) {
  const response = await fetch(`${webhooks}?${new URLSearchParams({ url })}`, { headers });
  if (!response.ok) throw new Error(`Could not look up ${url}`, { cause: response });
  return (await response.json()).data[0];
}

/** @param {string} url */
async function createWebhook(url) {
  for (let tries = 0; tries < 5; tries++) {
    const request = { method: "POST", headers, body: JSON.stringify({ url }) };
    const result = await fetch(webhooks, request).catch((error) => error);
    if (result.ok) return (await result.json()).data;
    if (outcome(result)?.processed !== "maybe") throw new Error(`Could not create ${url}`, { cause: result });

    const existing = await findWebhook(url);
    console.log(`${url}: no clear answer; it ${existing ? "exists" : "does not exist, so it is sent again"}`);
    if (existing) return existing;
  }
  throw new Error(`Gave up creating ${url}`);
}

for (let nth = 1; nth <= 20; nth++) await createWebhook(`https://example.com/hooks/${nth}`);

console.log(`20 webhooks created, ${mock.counts().duplicates} duplicates`);
await mock.close();
