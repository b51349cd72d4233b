/** Sources that are installed npm packages. */
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import type { BuildFailure } from "esbuild";
import { UsageError } from "../../util/errors.ts";
import { esbuild } from "./esbuild.ts";

const PACKAGE_NAME = /^(@[\w-][\w.-]*\/)?[\w-][\w.-]*/;

/** The folder in which an import of `specifier` from `from` finds its package, if that package is made for Creel. */
export async function findCreelPackage(specifier: string, from: string): Promise<string | undefined> {
  const name = PACKAGE_NAME.exec(specifier)?.[0];
  if (!name) return undefined;
  for (const modules of createRequire(join(from, "index.js")).resolve.paths(name) ?? []) {
    const manifest = await readFile(join(modules, name, "package.json"), "utf8")
      .then(JSON.parse)
      .catch(() => null);
    if (!manifest) continue;
    const needsCreel = "creel" in { ...manifest.dependencies, ...manifest.peerDependencies };
    return needsCreel || /(^|\/)creel-source/.test(name) ? modules : undefined;
  }
  return undefined;
}

/** The entry file of such a package, installed for the working directory or beside Creel itself. */
export async function packageEntry(specifier: string): Promise<string | undefined> {
  const modules =
    (await findCreelPackage(specifier, process.cwd())) ?? (await findCreelPackage(specifier, import.meta.dirname));
  if (!modules) return undefined;
  // Node's own resolver takes no folder for an import, and misses packages that export only ES modules.
  const { metafile } = await esbuild()
    .build({
      entryPoints: [specifier],
      absWorkingDir: dirname(modules),
      platform: "node",
      write: false,
      metafile: true,
      logLevel: "silent",
    })
    .catch(({ errors: [first] }: BuildFailure) => {
      throw new UsageError(`The package ${specifier} does not load: ${first?.text}`);
    });
  return resolve(dirname(modules), Object.keys(metafile.inputs)[0] ?? "");
}
