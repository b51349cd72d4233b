import { realpath, stat } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { basename, dirname, relative, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { BuildFailure, Message, Plugin } from "esbuild";
import { digest } from "../../util/digest.ts";
import { UsageError } from "../../util/errors.ts";
import { builtPath } from "../../util/package.ts";
import { builtInFile } from "./built-in.ts";
import { esbuild } from "./esbuild.ts";
import { findCreelPackage } from "./packages.ts";
import { loaderOf, readSourceFile } from "./source-file.ts";

/** A source and its local imports as one module. What is hashed is what runs, however the files change later. */
export interface Bundle {
  file: string;
  code: string;
  /** Its source map, as JSON. */
  map: string;
  /** The `parserVersion`: the same for the same code, wherever it lies. */
  version: string;
  inputs: string[];
  /** The name to run it under, in place of its own. */
  name?: string;
}

/** Packages that are not made for Creel stay outside the bundle, at the paths where the source's own folder finds them. */
const externalPackages: Plugin = {
  name: "external-packages",
  setup(builder) {
    builder.onResolve({ filter: /^[^./]/ }, async ({ path, kind, resolveDir, importer, pluginData }) => {
      if (pluginData || kind === "entry-point" || isBuiltin(path)) return undefined;
      const external = (file: string) => ({
        path: kind === "require-call" ? file : pathToFileURL(file).href,
        external: true,
      });
      if (path === "creel") return external(builtPath("apps/library/index.js"));
      const builtIn = path.startsWith("creel/builtin/") && (await builtInFile(basename(path)));
      if (builtIn) return external(builtIn);
      // Inside the bundle, its own import of "creel" comes here too.
      if (await findCreelPackage(path, resolveDir)) return undefined;
      const found = await builder.resolve(path, { kind, resolveDir, importer, pluginData: "resolving" });
      return /[\\/]node_modules[\\/]/.test(found.path) ? external(found.path) : undefined;
    });
  },
};

/** Notes each local file's text, and keeps its `import.meta` pointing at the file itself. */
function localFiles(texts: Map<string, string>, unsaved?: ReadonlyMap<string, string>): Plugin {
  return {
    name: "local-files",
    setup(builder) {
      builder.onLoad({ filter: /\.([cm]?[jt]s|json|txt)$/ }, async ({ path }) => {
        const text = unsaved?.get(path) ?? (await readSourceFile(path));
        texts.set(path, text);
        const loader = loaderOf(path);
        if (!/^[jt]s$/.test(loader) || !text.includes("import.meta")) return { contents: text, loader };
        const meta = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path) };
        const define = Object.fromEntries(
          Object.entries(meta).map(([name, value]) => [`import.meta.${name}`, JSON.stringify(value)]),
        );
        const { code } = await esbuild().transform(text, {
          loader,
          define,
          sourcemap: "inline",
          sourcefile: basename(path),
        });
        return { contents: code, loader: "js" };
      });
    },
  };
}

function describeBuildError({ text, location, detail }: Message, file: string): string {
  if (detail instanceof UsageError) return detail.message;
  if (!location) return `${file}: ${text}`;
  return `${resolve(dirname(file), location.file)}:${location.line}:${location.column + 1}: ${text}`;
}

/** `unsaved` has texts that stand in for files, by their paths. */
export async function bundleSource(path: string, unsaved?: ReadonlyMap<string, string>): Promise<Bundle> {
  // A mounted folder is often a tree of links, and esbuild names its inputs by their real paths.
  const file = await realpath(path).catch(() => resolve(path));
  const found = await stat(file).catch(() => null);
  if (!found?.isFile()) throw new UsageError(`There is no source file at ${file}`);
  if (!/\.[cm]?[jt]s$/.test(file)) throw new UsageError(`${file} is not a source: expected a .ts or .js file`);

  const texts = new Map<string, string>();
  const { outputFiles } = await esbuild()
    .build({
      entryPoints: [file],
      absWorkingDir: dirname(file),
      outfile: "source.js",
      write: false,
      bundle: true,
      platform: "node",
      format: "esm",
      target: "node20",
      sourcemap: "external",
      sourcesContent: false,
      banner: {
        js: `import { createRequire as __createRequire } from "node:module"; const require = __createRequire(${JSON.stringify(file)});`,
      },
      plugins: [externalPackages, localFiles(texts, unsaved)],
      logLevel: "silent",
    })
    .catch((failure: BuildFailure) => {
      const [first] = failure.errors ?? [];
      throw first ? new UsageError(describeBuildError(first, file)) : failure;
    });

  const output = (ending: string): string => outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? "";
  const named = [...texts].map(([input, text]) => [
    input === file ? "" : relative(dirname(file), input).replaceAll(sep, "/"),
    // A checkout with Windows line endings holds the same code.
    text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n"),
  ]);
  return {
    file,
    code: output(".js"),
    map: output(".map"),
    version: digest(JSON.stringify(named.sort())).slice(0, 16),
    inputs: [...texts.keys()].sort(),
  };
}
