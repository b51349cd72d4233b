import type { Failure } from "../../libs/ledger/reports/failures.ts";
import type { Report } from "../../libs/ledger/reports/report.ts";
import type { Change } from "../../libs/model/change.ts";

/** A source's file, a known source's name, a site's URL, or what `defineSource` gave. */
export type SourceReference = string | URL | { name: string; handlers: object };

/** Each is optional, and is awaited before the next event. One that throws makes `crawl` reject. */
export interface Listener {
  /** The run's figures have moved. */
  progress?(report: Report): unknown;
  /** Once the run has ended, for each failed request and rejected record. */
  failure?(failure: Failure): unknown;
  /** Once the run has ended, for each released change that no earlier `crawl` delivered: in order, and at least once. */
  change?(change: Change): unknown;
  /** Last, whatever the verdict. */
  end?(report: Report): unknown;
}

/** Where Creel runs. Each stands in for its environment variable. */
export interface Place {
  /** `CREEL_DATA_DIR` */
  dataDir?: string;
  /** `CREEL_COORDINATOR_URL` */
  coordinatorUrl?: string;
  /** `CREEL_API_TOKEN` */
  token?: string;
}

export interface CrawlOptions extends Place {
  params?: Record<string, string>;
  /** As `--max-pages`: the most pages to request. */
  maxPages?: number;
  /** As `--max-depth`: the most links between a start URL and a page. */
  maxDepth?: number;
  /** As `--rate`: requests a second to each domain. */
  rate?: number;
  /** As `--concurrency`: requests in flight to each domain. */
  concurrency?: number;
  /** As `--encoding`: that of pages which declare none, or the wrong one. */
  encoding?: string;
  /** A file or `s3://` URL to export to, if the run is complete. */
  out?: string;
  listeners?: Listener[];
  /** A name for this program's place in the changes, where several programs listen to one source and params. */
  subscription?: string;
  /** Stops as Ctrl-C does. The report is then of a run that is still open, which the same call resumes. */
  signal?: AbortSignal;
}

export interface RecordsOptions extends Place {
  kind?: string;
  /** All that is stored, released or not. */
  latest?: boolean;
}
