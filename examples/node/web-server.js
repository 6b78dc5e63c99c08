// A web server with five times more visitors than its API allows. With `maxWaitMs`, a call that could not
// leave in time fails as it arrives, so the visitor hears at once and no backlog builds.
import { setTimeout as sleep } from "node:timers/promises";
import { createFetch, outcome } from "holdoff";
import { startMock } from "../mock/index.js";
import { listen } from "../mock/listen.js";
import { enrich } from "./enrichment.js";

const mock = await startMock({ api: "dealmachine", limit: 20, windowMs: 1000, latencyMs: 20 });
const api = createFetch({ profile: "dealmachine", maxWaitMs: 250 });

/** @type {import("node:http").RequestListener} */
async function lookUp(request, response) {
  const result = await enrich(api, mock.url, [`${request.url?.slice(1)} Main St`]).catch((error) => error);
  if (result.ok) return response.end(await result.text());

  const retryAt = outcome(result)?.retryAt;
  if (!retryAt) return response.writeHead(502).end();
  const seconds = Math.max(1, Math.ceil((retryAt - Date.now()) / 1000));
  return response.writeHead(503, { "Retry-After": seconds }).end();
}

const server = await listen(lookUp);

// The visitors: 100 a second.
const visits = [];
let mostWaiting = 0;
for (let nth = 1; nth <= 400; nth++) {
  visits.push(fetch(`${server.url}/${nth}`).then((response) => response.text().then(() => response.status)));
  mostWaiting = Math.max(mostWaiting, ...(await api.limits()).limits.map((limit) => limit.waiting));
  await sleep(10);
}
const statuses = await Promise.all(visits);
const [served, shed] = [200, 503].map((wanted) => statuses.filter((status) => status === wanted).length);

console.log(`${visits.length} visitors: ${served} served, ${shed} told when to come back`);
console.log(`At most ${mostWaiting} calls waited at once, and the API refused ${mock.counts().refused}`);
await Promise.all([server.close(), mock.close()]);
