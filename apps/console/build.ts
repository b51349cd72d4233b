/** Bundles the console into dist/apps/console/public. `npm run build` runs it from the repository's root. */
import { build } from "esbuild";
import { PUBLIC_CALLS } from "../../libs/control/api/calls.ts";

const routes = Object.entries(PUBLIC_CALLS).map(([name, { method, path }]) => [name, { method, path }]);

await build({
  entryPoints: ["main.tsx", "style.css", "index.html", "icon.svg"].map((file) => `apps/console/browser/${file}`),
  outdir: "dist/apps/console/public",
  loader: { ".html": "copy", ".svg": "copy" },
  // The table of calls holds the server's handlers, so the browser gets only its methods and paths.
  define: { API_ROUTES: JSON.stringify(Object.fromEntries(routes)) },
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
});
