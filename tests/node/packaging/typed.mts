import { createFetch, explain, HoldoffError, memoryStore, outcome } from "holdoff";
import { fileStore } from "holdoff/file";
import { redisStore } from "holdoff/redis";
import { testStore } from "holdoff/testing";

export const stores = [memoryStore(), fileStore(), testStore()];
export const clients = stores.map((store) => createFetch({ store, maxWaitMs: 0 }));
export const dropIn: typeof fetch = createFetch();

export async function retryAt(url: string): Promise<number | null | undefined> {
  try {
    return outcome(await createFetch()(url, { holdoff: { safe: true } }))?.retryAt;
  } catch (error) {
    return error instanceof HoldoffError ? error.retryAt : undefined;
  }
}

export const action: "success" | "retry" | "stop" = explain({
  request: { method: "GET", url: "https://api.example.com/", headers: {} },
  error: "timeout",
  now: 0,
}).action;

// Types that had fallen back to `any` would let these through.
// @ts-expect-error
createFetch({ retires: 3 });
// @ts-expect-error
redisStore("redis://localhost");
