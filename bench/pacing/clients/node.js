/**
 * @typedef {{ ok: boolean, retryAt?: number | null }} Result
 * @typedef {(url: string, headers: Record<string, string>) => Promise<Result>} Get
 */

/** Far more than their defaults, under which the peers would lose most calls. */
const RETRIES = 10;

/** @returns {Get} */
const through = (send) => async (url, headers) => {
  const response = await send(url, { headers });
  await response.arrayBuffer();
  return response;
};

/**
 * Each loads its library, and gives a function that sets it up for a job.
 * @type {Record<string, () => Promise<(job: import("../worker-process.js").Job) => Get>>}
 */
export const nodeClients = {
  async holdoff() {
    const { createFetch, outcome } = await import("../../../pkg-js/index.js");
    const get = through(createFetch());
    return () => (url, headers) => get(url, headers).then(outcome, outcome);
  },
  async fetch() {
    return () => through(fetch);
  },
  async ky() {
    const { default: ky } = await import("ky");
    return () => through(ky.create({ retry: RETRIES }));
  },
  async got() {
    const { default: got } = await import("got");
    return () => (url, headers) => got(url, { headers, retry: { limit: RETRIES } });
  },
  async undici() {
    const { Agent, RetryAgent, request } = await import("undici");
    const dispatcher = new RetryAgent(new Agent(), { maxRetries: RETRIES });
    return () => async (url, headers) => {
      const { statusCode, body } = await request(url, { headers, dispatcher });
      await body.dump();
      return { ok: statusCode === 200 };
    };
  },
  async bottleneck() {
    const { default: ky } = await import("ky");
    const { default: Bottleneck } = await import("bottleneck");
    return ({ perSecond }) => {
      const limiter = new Bottleneck({ minTime: perSecond ? 1000 / perSecond : 0 });
      return through(ky.create({ retry: RETRIES, timeout: false, fetch: limiter.wrap(fetch) }));
    };
  },
  async dealmachine() {
    const { dealmachineFetch } = await import("./guides.js");
    return () => through(dealmachineFetch);
  },
  async danadresse() {
    const { danadresseFetch } = await import("./guides.js");
    return () => through(danadresseFetch);
  },
};
