import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

export const requirePackage = createRequire(import.meta.url);

/** Left to themselves, the WebAssembly libraries would fetch their modules and data. */
export function readPackageFile(specifier: string): Buffer<ArrayBuffer> {
  return readFileSync(requirePackage.resolve(specifier));
}
