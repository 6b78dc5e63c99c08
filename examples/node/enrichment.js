// What the examples that call DealMachine's enrichment share.

export const BATCH_SIZE = 250;

/**
 * Asks about a batch of addresses.
 * @param {typeof globalThis.fetch} fetch
 * @param {string} baseUrl
 * @param {readonly string[]} addresses
 */
export function enrich(fetch, baseUrl, addresses) {
  return fetch(`${baseUrl}/v1/enrichment/address`, {
    method: "POST",
    headers: { Authorization: "Bearer mock", "Content-Type": "application/json" },
    body: JSON.stringify({ addresses: addresses.map((address) => ({ full_address: address })) }),
  });
}

/**
 * Made-up addresses, all different.
 * @param {number} count Of batches.
 */
export function sampleBatches(count) {
  return Array.from({ length: count }, (_, batch) =>
    Array.from({ length: BATCH_SIZE }, (_, nth) => `${batch * BATCH_SIZE + nth + 1} Main St, Austin, TX`),
  );
}

/**
 * Does `work` on each item, a few at a time.
 * @template T
 * @param {T[]} items
 * @param {number} concurrency
 * @param {(item: T) => Promise<void>} work
 */
export async function forEachConcurrently(items, concurrency, work) {
  const queue = items.values();
  async function takeItems() {
    for (const item of queue) await work(item);
  }
  await Promise.all(Array.from({ length: concurrency }, takeItems));
}
