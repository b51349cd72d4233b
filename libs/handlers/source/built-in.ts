/** Built-in sources are files, found by name. `NAME.LABEL` runs one under a name, and so with records, of its own. */
import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { routeOf } from "../../model/routes.ts";
import { bareHost, isHttp } from "../../model/scope.ts";
import { digest } from "../../util/digest.ts";
import { builtPath } from "../../util/package.ts";
import { NAME_PATTERN } from "./definition.ts";

const MAX_HOST_LENGTH = 80;

export async function builtInFiles(): Promise<Map<string, string>> {
  const folder = dirname(builtPath("libs/builtin/site.js"));
  const files = (await readdir(folder)).filter((file) => file.endsWith(".js")).sort();
  return new Map(files.map((file) => [file.slice(0, -".js".length), join(folder, file)]));
}

export async function builtInFile(name: string): Promise<string | undefined> {
  return NAME_PATTERN.test(name) ? (await builtInFiles()).get(name.split(".")[0] ?? "") : undefined;
}

/** Also where it is that of another installation, which a data directory may remember. */
export function isBuiltInFile(file: string): boolean {
  return dirname(file).endsWith(join("dist", "libs", "builtin"));
}

/** The source and params that crawl the site of a URL. Null for any other text. */
export function siteSourceOf(text: string): { name: string; params: Record<string, string> } | null {
  const url = URL.parse(text);
  if (!url || !isHttp(url)) return null;
  url.hash = routeOf(url.hash);
  const host = bareHost(url).replace(/[^\w.-]/g, "-");
  const label =
    host.length > MAX_HOST_LENGTH ? `${host.slice(0, MAX_HOST_LENGTH - 9)}-${digest(host).slice(0, 8)}` : host;
  return { name: `site.${label}${url.port && `_${url.port}`}`, params: { url: url.href } };
}
