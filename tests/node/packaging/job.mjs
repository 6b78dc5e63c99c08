import { createFetch } from "holdoff";

const fetch = createFetch();
const calls = Array.from({ length: 70 }, (_, nth) =>
  fetch(`${process.argv[2]}/v1/account?nth=${nth}`, { headers: { Authorization: "Bearer key" } }),
);
const responses = await Promise.all(calls);
console.log(`${responses.filter((response) => response.ok).length} of ${calls.length}`);
