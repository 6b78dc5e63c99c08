// Serves the address field, with a mock of Danadresse that allows ten lookups a minute.
import { readFile } from "node:fs/promises";
import { startMock } from "../mock/index.js";
import { listen } from "../mock/listen.js";

const ROOT = new URL("../..", import.meta.url);
const PAGE = "/examples/browser/index.html";

const mock = await startMock({ api: "danadresse", limit: 10, limiter: "first-request" });

/** @param {string} path */
async function contentOf(path) {
  if (path === "/examples/browser/settings.js") return `export const apiUrl = "${mock.url}", apiKey = "mock";`;
  if (!/^\/(examples\/browser|pkg-js)\//.test(path)) throw new Error("Not served");
  return readFile(new URL(`.${path}`, ROOT));
}

const site = await listen(async (request, response) => {
  try {
    const { pathname } = new URL(request.url ?? "/", "http://site");
    const content = await contentOf(pathname);
    response.writeHead(200, { "Content-Type": pathname === PAGE ? "text/html" : "text/javascript" }).end(content);
  } catch {
    response.writeHead(404).end();
  }
});

console.log(`Open ${site.url}${PAGE} (its API is ${mock.url})`);
