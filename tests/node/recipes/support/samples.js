import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "../../../..");
export const PACKAGES = resolve(import.meta.dirname, "../node_modules");

// The samples run in a project of their own, which finds holdoff and the other packages by name.
const outer = mkdtempSync(join(tmpdir(), "holdoff-samples-"));
export const PROJECT = join(outer, "project");
mkdirSync(join(PROJECT, "node_modules"), { recursive: true });
symlinkSync(PACKAGES, join(outer, "node_modules"));
symlinkSync(ROOT, join(PROJECT, "node_modules/holdoff"));
writeFileSync(join(PROJECT, "package.json"), JSON.stringify({ type: "module", dependencies: { holdoff: "*" } }));
mkdirSync(join(PROJECT, "vendor"));
symlinkSync(join(ROOT, "scripts/autoload.php"), join(PROJECT, "vendor/autoload.php"));
process.on("exit", () => rmSync(outer, { recursive: true }));

/** The JavaScript and PHP samples on a page of the manual, each with the heading above it. */
export function samplesIn(page) {
  const text = readFileSync(join(ROOT, page), "utf8");
  const samples = [];
  let heading;
  for (const match of text.matchAll(/^#+ ([^\n]+)$|^ *```(\w*)\n(.*?)^ *```$/gms)) {
    const [, title, language, code] = match;
    heading = title ?? heading;
    const line = text.slice(0, match.index).split("\n").length;
    if (["js", "php"].includes(language)) samples.push({ page, line, heading, language, code });
  }
  return samples;
}

/** Writes a sample into the project, and gives its path. */
export function save({ page, line, language, code }) {
  const path = join(PROJECT, `${page.replace(/\W/g, "-")}-${line}.${language}`);
  writeFileSync(path, code);
  return path;
}

/** The path of the recipe under a heading. */
export function recipe(heading) {
  return save(samplesIn("docs/recipes-node.md").find((sample) => sample.heading === heading));
}
