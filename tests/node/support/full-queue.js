// Apart from the test runner, whose tracking of each promise would make this many times slower.
import { createFetch } from "holdoff";
import { times } from "./client.js";

const fetch = createFetch({ limit: { concurrency: 1 }, fetch: async () => ({ status: 200, headers: new Map() }) });
const calls = times(250_000, () => fetch("http://api.test"));
const { message, reason, retryAt } = await fetch("http://api.test").catch((error) => error);
const served = (await Promise.all(calls)).filter(({ status }) => status === 200).length;
console.log(JSON.stringify({ message, reason, hasRetryAt: retryAt > 0, served }));
