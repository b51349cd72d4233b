import type { Backends } from "../pipeline/backends.ts";
import { storedBody } from "../pipeline/stored-body.ts";
import type { ExportSubject } from "./export/format.ts";

/** For an export that is written beside the store, and so needs no call of the API for each body. */
export function citedBodies(backends: Backends, source: string): ExportSubject["openBody"] {
  return (sha256, cited) =>
    storedBody(backends, sha256, {
      sources: [source],
      ...(cited && { url: cited.url, run: Number(cited.run), fetchedAt: new Date(cited.fetchedAt) }),
    });
}
