// Bundles the pages into dist/, as development builds: those are what an agent meets on a preview.

import { readdirSync } from "node:fs";
import { build } from "esbuild";

const ENTRY = /(index\.html|main\.jsx?|worker\.js)$/;

await build({
  entryPoints: readdirSync("pages", { recursive: true, encoding: "utf8" })
    .filter((file) => ENTRY.test(file))
    .map((file) => `pages/${file}`),
  outdir: "dist",
  bundle: true,
  format: "esm",
  jsx: "automatic",
  define: { "process.env.NODE_ENV": '"development"' },
  loader: { ".html": "copy", ".ttf": "file" },
  logLevel: "warning",
});
