/** The package's entry point. A source's thread loads it too, so what drives a crawl is imported only when called. */
/// <reference types="node" preserve="true" />

import { loading } from "../../libs/handlers/source/defining-file.ts";
import type { Report } from "../../libs/ledger/reports/report.ts";
import type { ExportedRecord } from "../../libs/model/exported-record.ts";
import type { CrawlOptions, RecordsOptions, SourceReference } from "./options.ts";

export type { Format as ExportFormat } from "../../libs/delivery/export/format.ts";
export * from "../../libs/handlers/source/index.ts";
export type { Failure } from "../../libs/ledger/reports/failures.ts";
export type { Change } from "../../libs/model/change.ts";
export type { ExportedRecord, Provenance } from "../../libs/model/exported-record.ts";
export type * from "./options.ts";
export type { Report };

/**
 * Crawls a source, or resumes its open run, as `creel run` does. It resolves with the report whatever the verdict, so
 * look at `state`; it rejects only where the crawl could not be run.
 */
export async function crawl(source: SourceReference, options: CrawlOptions = {}): Promise<Report> {
  if (loading.onCrawl && typeof source === "object" && !(source instanceof URL)) {
    loading.onCrawl(source);
    // The rest of the user's program is for the process that they started, not for this thread.
    return new Promise(() => {});
  }
  return (await import("./crawl.ts")).crawl(source, options);
}

/** The released records of a source, from one snapshot. */
export async function* records(source: SourceReference, options: RecordsOptions = {}): AsyncGenerator<ExportedRecord> {
  yield* (await import("./crawl.ts")).records(source, options);
}
