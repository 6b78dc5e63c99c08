// Prints the milliseconds from before a library's import to the end of its first call.
const [library, url] = process.argv.slice(2);
const LOADERS = {
  "bare fetch": () => fetch,
  holdoff: async () => (await import("../../pkg-js/dist/index.js")).createFetch(),
  ky: async () => (await import("ky")).default,
};

const start = performance.now();
const send = await LOADERS[library]();
await (await send(url, { headers: { authorization: "Bearer sk_4f9a2c7e1b8d3f6a0c5e9b2d" } })).text();
console.log(performance.now() - start);
process.exit();
