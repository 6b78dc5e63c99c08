// Enriches addresses at DealMachine. Without DEALMACHINE_API_KEY it calls a mock that fails once.
import { createFetch, outcome } from "holdoff";
import { startMock } from "../mock/index.js";

const key = process.env.DEALMACHINE_API_KEY;
const mock = key ? undefined : await startMock({ api: "dealmachine" });
mock?.failNext(["unavailable"]);

// The real host selects this profile by itself. The mock's does not.
const fetch = createFetch({
  profile: "dealmachine",
  onEvent: ({ at, status, code, requestId, message }) => console.error(new Date(at), status, code, requestId, message),
});

const response = await fetch(`${mock?.url ?? "https://api.v2.dealmachine.com"}/v1/enrichment/address`, {
  method: "POST",
  headers: { Authorization: `Bearer ${key || "mock"}`, "Content-Type": "application/json" },
  body: JSON.stringify({ addresses: [{ full_address: "123 Main St, Austin, TX 78704" }] }),
});

if (response.ok) {
  console.log(JSON.stringify(await response.json()));
} else {
  // Its requestId is what support will ask for, and its retryAt is when a spent day ends.
  console.error(outcome(response));
  process.exitCode = 1;
}
await mock?.close();
