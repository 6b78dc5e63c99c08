import { readFile, writeFile } from "node:fs/promises";

const PAGE = new URL("../docs/benchmarks.md", import.meta.url);

/**
 * Replaces what stands between `<!-- NAME -->` and `<!-- /NAME -->` in docs/benchmarks.md.
 * @param {string} name
 * @param {string} markdown
 */
export async function writeSection(name, markdown) {
  const page = await readFile(PAGE, "utf8");
  const section = new RegExp(`(<!-- ${name} -->\\n).*(<!-- /${name} -->)`, "s");
  if (!section.test(page)) throw new Error(`docs/benchmarks.md has no section "${name}"`);
  await writeFile(
    PAGE,
    page.replace(section, (_all, open, close) => `${open}${markdown}\n${close}`),
  );
}
