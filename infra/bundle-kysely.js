// The build's step that puts kysely into one file: loading its 280 modules would cost every command 100 ms of CPU.
import { readFileSync } from "node:fs";
import { build } from "esbuild";

await build({
  entryPoints: ["libs/ledger/db/kysely.ts"],
  outfile: "dist/libs/ledger/db/kysely.js",
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  minifyWhitespace: true,
  banner: { js: `/*\nkysely\n\n${readFileSync("node_modules/kysely/LICENSE", "utf8")}*/` },
});
