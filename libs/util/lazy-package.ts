import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

/**
 * Loads a package at its first use, synchronously, so that a process pays only for what it calls. An `import` of a
 * CommonJS package would also scan all its text for exports.
 */
export function lazyPackage<Exports>(name: string): () => Exports {
  let loaded: Exports | undefined;
  return () => (loaded ??= require(name) as Exports);
}
