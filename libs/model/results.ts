/** What running a source's code gives. */
import type { Counts } from "./counts.ts";
import type { Ending, FailureStage, NewRequest, RequestError } from "./request.ts";
import type { Usage } from "./usage.ts";

export interface Link extends NewRequest {
  /** Set where the link is in scope only if a start URL has this host, which the ledger knows. */
  host?: string;
}

export interface EmittedRecord {
  record: string;
  version: string;
  kind: string;
  id: string;
  /** JSON. */
  data: string;
  /** The stored body that it cites, where that is not its page's. */
  cites?: string;
  /** Set where its kind is merged: `data`, as it waits for the other parts. */
  part?: string;
}

export interface Rejection {
  kind: string;
  reason: string;
  /** JSON, where the data has such a form. */
  data: string | null;
}

/** The JSON of each part, in order. */
export interface PartsOfRecord {
  kind: string;
  id: string;
  parts: string[];
}

/** `isIncomplete`: all that is wrong with it is that fields are missing. */
export type MergedRecord =
  { record: EmittedRecord; stripped: string[]; hasConflict?: boolean } | (Rejection & { isIncomplete?: boolean });

/**
 * What sets a response apart from a whole HTML page at the URL that was asked for. `cut` is `unclosed` with no length.
 * `error` stands alone, for what a handler got through `onError` or `statuses`.
 */
export type Sign =
  | "notHtml"
  | "partial"
  | "empty"
  | "unclosed"
  | "cut"
  | "outage"
  | "notFound"
  | "noResults"
  | "login"
  | "home"
  | "error";

/** The little that is kept of each page, by which a later run tells that the page is no longer itself. */
export interface PageTraits {
  records: number;
  links: number;
  /** A digest of its title and first heading. */
  heading?: string | undefined;
  signs?: Sign[] | undefined;
  /** A digest of its records and links, where its `refresh` goes by whether they change. */
  content?: string | undefined;
  /** Names the login form that it is. */
  login?: string | undefined;
}

/** How a page's result relates to what the last release has from it, and what lets the next run do without its handler. */
export interface Reuse {
  /** The released output that has just these records. With none, the page's records are a new one. */
  output?: number | undefined;
  /** The released output that a new one takes the place of. */
  replaces?: number | undefined;
  /** Nothing has changed that output's records since, so those that the page gives again need not be written. */
  replacesLatest?: boolean | undefined;
  /** Of its records' keys and versions, and its usage. */
  digest?: string | undefined;
  kinds: Counts;
  /** Tells its records from those of other pages, whatever their versions. */
  keys?: string | undefined;
  /** A digest of all that its handler read. */
  inputKey?: string | undefined;
  /** What it gave besides records, as JSON. It is left out where the released page has it already. */
  memo?: string | undefined;
}

export interface PageResult {
  /** Its handler read the time of the fetch, or a header that may differ for the same body. */
  isVolatile?: boolean;
  reuse?: Reuse | undefined;
  /** It has records that no page of the run is known to have given before. */
  hasNewRecords?: boolean;
  /** Absent where the page is done. */
  ending?: Ending & { stage: FailureStage };
  /** The page is done, but its handler got this error, and not the page itself. */
  error?: RequestError | undefined;
  /** What its `onError` got may answer no other request. */
  isResponseSpoilt?: boolean;
  links: Link[];
  records: EmittedRecord[];
  rejections: Rejection[];
  counts: Counts;
  /** Of a page that gave records, where its site says anything. */
  usage?: Usage | undefined;
  /** Of a response that was read. */
  traits?: PageTraits | undefined;
}

export function emptyResult(ending?: PageResult["ending"]): PageResult {
  return { ...(ending && { ending }), links: [], records: [], rejections: [], counts: {} };
}

/** A response that failed its request, or was skipped after it was read, is not the page. No ETag may bring it back. */
export function spoilsResponse({ ending, traits, isResponseSpoilt = false }: PageResult): boolean {
  return isResponseSpoilt || (ending?.stage === "fetch" && (ending.state === "failed" || traits !== undefined));
}

export interface CheckResult {
  name: string;
  passed: boolean;
  detail: string;
  examples?: string[];
}
