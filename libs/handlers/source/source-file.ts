import { isUtf8 } from "node:buffer";
import { readFile } from "node:fs/promises";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import type { Loader } from "esbuild";
import { UsageError } from "../../util/errors.ts";
import { esbuild } from "./esbuild.ts";

export function loaderOf(path: string): Loader {
  return path.replace(/^.*\.[cm]?/, "").replace("txt", "text") as Loader;
}

/** The text of one of a source's files, with any byte-order mark. Bytes of an unknown encoding may stand in comments only. */
export async function readSourceFile(path: string): Promise<string> {
  const bytes = await readFile(path);
  const encoding = getBOMEncoding(bytes) ?? "utf-8";
  const text = new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
  if (encoding !== "utf-8" || isUtf8(bytes)) return text;
  const bare = await esbuild()
    .transform(text, { loader: loaderOf(path), charset: "utf8", legalComments: "none", minifyWhitespace: true })
    .then(
      ({ code }) => code,
      () => text,
    );
  if (bare.includes("\ufffd")) throw new UsageError(`${path} has letters that are not in UTF-8. Save it as UTF-8`);
  return text;
}
