/** Which files of CREEL_SOURCES may be sources. */
import { readdir, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, UsageError } from "../../util/errors.ts";

const CODE_FILE = /(?<!\.(d|test|spec))\.[cm]?[jt]s$/;
const PASSED_OVER = /^[._]|^node_modules$/;

/**
 * The paths of a folder's code files from that folder, with "/" between their parts, and the shallowest first. Links
 * are followed, since Kubernetes mounts a folder as links. `leftOut` is a folder that holds no sources.
 */
export async function listCodeFiles(folder: string, leftOut?: string): Promise<string[]> {
  const files: string[] = [];
  const seen = new Set(leftOut ? [await realpath(leftOut).catch(() => leftOut)] : []);
  const queue = [""];
  for (const prefix of queue) {
    const path = join(folder, prefix);
    const real = await realpath(path).catch(() => path);
    if (prefix && seen.has(real)) continue;
    seen.add(real);
    const entries = await readdir(path, { withFileTypes: true }).catch((error) => {
      // One that cannot be read, such as lost+found, is no reason to refuse the rest.
      if (prefix) return [];
      throw new UsageError(`Cannot read the folder that CREEL_SOURCES names: ${messageOf(error)}`);
    });
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      if (PASSED_OVER.test(entry.name)) continue;
      const target = entry.isSymbolicLink() ? await stat(join(path, entry.name)).catch(() => entry) : entry;
      if (target.isDirectory()) queue.push(`${prefix}${entry.name}/`);
      else if (CODE_FILE.test(entry.name)) files.push(prefix + entry.name);
    }
  }
  return files;
}

/** Subfolders also hold scripts and helpers, and loading a file runs it. So only those that pass both tests are loaded. */
export const LIKE_A_SOURCE = {
  file: /\bexport\s+default\b|\bas\s+default\b|\{\s*default\s*[,}]|\bmodule\.exports\b/,
  withImports: /\bdefineSource\b|\bhandlers\b|\/builtin\//,
};
