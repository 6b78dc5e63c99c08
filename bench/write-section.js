import { readFile, writeFile } from "node:fs/promises";

/**
 * Replaces what stands between `<!-- NAME -->` and `<!-- /NAME -->` on a page of the manual.
 * @param {string} name
 * @param {string} markdown
 * @param {string} file Its name in docs/.
 */
export async function writeSection(name, markdown, file) {
  const path = new URL(`../docs/${file}`, import.meta.url);
  const page = await readFile(path, "utf8");
  const section = new RegExp(`(<!-- ${name} -->\\n).*(<!-- /${name} -->)`, "s");
  if (!section.test(page)) throw new Error(`docs/${file} has no section "${name}"`);
  await writeFile(
    path,
    page.replace(section, (_all, open, close) => `${open}${markdown}\n${close}`),
  );
}
