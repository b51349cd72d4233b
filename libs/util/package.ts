import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

export const PACKAGE: { version: string; dependencies: Record<string, string> } = require("creel/package.json");

export const CREEL_VERSION = PACKAGE.version;

/** Where the build put a file that Node must load by path, such as a thread's entry point. */
export function builtPath(path: string): string {
  return require.resolve(`#built/${path}`);
}
