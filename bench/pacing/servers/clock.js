import { listen } from "../../../examples/mock/listen.js";

/**
 * Answers `GET /TIME` at that epoch millisecond. A Guzzle pool has no timer but one that spins, so
 * its calls wait on this to begin at a steady rate.
 */
export function startClock() {
  return listen(({ url }, response) => {
    setTimeout(() => response.end(), Math.max(0, url.slice(1) - Date.now()));
  });
}
