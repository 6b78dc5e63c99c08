// Joins the modules behind `import "holdoff"` into pkg-js/dist/index.js, since Node takes 0.4 ms to load each.
//
//   npm run bundle
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));

/** @type {import("esbuild").BuildOptions} */
export const BUNDLE = {
  absWorkingDir: root,
  entryPoints: ["pkg-js/index.js"],
  outfile: "pkg-js/dist/index.js",
  banner: { js: "// Written by scripts/bundle.js. Do not edit." },
  bundle: true,
  format: "esm",
  platform: "neutral",
  // Without the wasm and its glue, it does not change with the engine.
  external: ["../wasm/*", "../stores/file.js"],
};

if (process.argv[1] === fileURLToPath(import.meta.url)) buildSync(BUNDLE);
