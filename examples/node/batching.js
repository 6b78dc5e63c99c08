// The cheapest request is the one never sent. DataLoader (`npm install dataloader`) gathers single
// lookups into batches and remembers the results; holdoff gets each batch through.
import DataLoader from "dataloader";
import { createFetch } from "holdoff";
import { startMock } from "../mock/index.js";
import { BATCH_SIZE, enrich, sampleBatches } from "./enrichment.js";

const mock = await startMock({ api: "dealmachine" });
const fetch = createFetch({ profile: "dealmachine" });

const properties = new DataLoader(
  async (/** @type {readonly string[]} */ addresses) => {
    const response = await enrich(fetch, mock.url, addresses);
    if (!response.ok) throw new Error(`Enrichment failed with ${response.status}`, { cause: response });
    return (await response.json()).data;
  },
  { maxBatchSize: BATCH_SIZE },
);

const addresses = sampleBatches(4).flat();
for (const round of ["new", "repeated"]) {
  const before = mock.counts().requests;
  const found = await Promise.all(addresses.map((address) => properties.load(address)));
  console.log(`${found.length} ${round} lookups: ${mock.counts().requests - before} requests`);
}
await mock.close();
