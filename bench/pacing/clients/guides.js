// The retry schedules that the two APIs' guides recommend.
import { setTimeout as sleep } from "node:timers/promises";

/**
 * Repeats a request for as long as `waitAfter` gives a time to wait.
 * @param {(response: Response, retries: number) => number | undefined} waitAfter
 * @returns {typeof fetch}
 */
function retrying(waitAfter) {
  return async (url, init) => {
    for (let retries = 0; ; retries++) {
      const response = await fetch(url, init);
      const waitMs = response.ok ? undefined : waitAfter(response, retries);
      if (waitMs === undefined) return response;
      await response.arrayBuffer();
      await sleep(waitMs);
    }
  };
}

/** Five retries of a 429 or 5xx, after 1, 2, 4, 8 and 16 s, each plus up to 500 ms. */
export const dealmachineFetch = retrying(({ status }, retries) => {
  if (retries === 5 || (status !== 429 && status < 500)) return undefined;
  return 1000 * 2 ** retries + 500 * Math.random();
});

/** Five attempts, with full jitter under 0.5, 1, 2 and 4 s, and never sooner than `Retry-After`. */
export const danadresseFetch = retrying(({ status, headers }, retries) => {
  if (retries === 4 || ![429, 502, 503, 504].includes(status)) return undefined;
  return Math.max(500 * 2 ** retries * Math.random(), 1000 * Number(headers.get("Retry-After")));
});
