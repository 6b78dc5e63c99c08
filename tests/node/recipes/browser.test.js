import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { run, start } from "./support/run.js";
import { ROOT } from "./support/samples.js";

const executablePath = process.env.CHROMIUM ?? (await run("which", ["chromium"])).stdout.trim();
const browser = await chromium.launch({ executablePath });
after(() => browser.close());

async function openAddressField(t) {
  const serve = join(ROOT, "examples/browser/serve.js");
  const [, pageUrl, apiUrl] = await start(t, process.execPath, [serve], /^Open (\S+) \(its API is (\S+)\)$/);
  const page = await browser.newPage();
  await page.goto(pageUrl);
  return {
    page,
    type: (text) => page.getByLabel("Address").fill(text),
    failNext: (name) => fetch(`${apiUrl}/_mock/fail-next`, { method: "POST", body: JSON.stringify([name]) }),
    counts: async () => (await fetch(`${apiUrl}/_mock/counts`)).json(),
  };
}

test("a fault is not retried, and the next keystroke gets its suggestions, as text", async (t) => {
  const { page, type, failNext, counts } = await openAddressField(t);
  await failNext("bad_gateway");

  await type("Torve");
  await page.getByRole("status").filter({ hasText: /\S/ }).waitFor();
  assert.equal((await counts()).requests, 1);

  await type("<b>Torvet");
  assert.equal(await page.getByRole("listitem").textContent(), "<b>Torvet, 1550 København V");
  assert.equal((await counts()).requests, 2);
});

test("past the limit the field says when to return, and further keystrokes send nothing", async (t) => {
  const { page, type, counts } = await openAddressField(t);
  for (let number = 1; number <= 10; number++) {
    await type(`Torvet ${number}`);
    await page.getByText(`Torvet ${number},`).waitFor();
  }

  for (const text of ["Torvet 11", "Torvet 12", "Torvet 13"]) {
    await type("");
    await type(text);
    await page.getByText("Suggestions are back at").waitFor();
  }

  const { served, refused } = await counts();
  assert.deepEqual({ served, refused }, { served: 10, refused: 1 });
});
