/** What passes between a parser and the threads that run a source's code. */

import type { Query } from "../../extract/page/queries.ts";
import type { Addition } from "../../model/additions.ts";
import type { Counts } from "../../model/counts.ts";
import type { Attachments, RenderedData } from "../../model/rendering.ts";
import type { NewRequest, RequestError, RequestKind, StoredResponse } from "../../model/request.ts";
import type { CheckResult, Link, MergedRecord, PageResult, PartsOfRecord } from "../../model/results.ts";
import type { FieldFault } from "../../util/errors.ts";
import type { Bundle } from "../source/bundle.ts";
import type { SourceSettings } from "../source/settings.ts";
import type { RunFigures } from "../source/types.ts";

export interface PageTask {
  /** As it was asked for, before any redirect. */
  url: string;
  kind: RequestKind;
  /** A RequestDetails, as JSON. */
  details: string;
  isStart: boolean;
  priority: number;
  /** Its run has a `maxPages`. */
  isCapped?: boolean;
  /** It goes to its `onError` with this. */
  error?: RequestError | undefined;
  /** Its run has a `maxPages` or a `maxDepth`. */
  isLimited?: boolean;
  /** Its run's, which may be tuned. */
  encoding?: string | undefined;
  response: StoredResponse;
  size: number;
  /** The body's WARC record, still compressed. Null where there is no body, or it is a large download. */
  member: Uint8Array | null;
  /** The WARC records of what was stored beside a rendered page. */
  attachments?: Attachments<Uint8Array>;
  /** The body itself, in place of `member`, where it does not come straight from the store. */
  body?: Uint8Array;
  /** Likewise, in place of `attachments`. */
  rendered?: RenderedData | undefined;
}

/** A query that a handler made. */
export interface TracedQuery {
  /** The same for the same query from the same place in the code. */
  id: string;
  query: Query;
  /** The calls that led to it, innermost first, as places in the bundle's code that count from 0. */
  frames: [line: number, column: number][];
  /** The position, among the page's elements, of the one that was asked; -1 for the page itself. */
  scope: number;
}

export interface StartChunk {
  starts: Link[];
  counts: Counts;
  last: boolean;
}

export interface SessionStart {
  login: NewRequest | null;
  cookieFile: string | null;
}

export interface OwnVerdict {
  checks: CheckResult[];
  expectedIds: Record<string, string[]>;
}

type Params = Record<string, string>;

export interface Pacing {
  /** The call stops early once it has run for this long. */
  sliceMs: number;
  /** Results are gathered for this long, and are lost if the thread dies meanwhile. */
  gatherMs: number;
}

export interface ThreadData {
  memoryBytes: number;
  /** The place of the page in hand among a call's tasks, and its extra seconds. It is shared, so it outlives the thread. */
  progress: Int32Array;
  /** The thread puts its `systemThreadId` here. */
  systemId: Int32Array;
}

/** Each call but `load` is about the source that was loaded last. */
export interface Calls {
  load(bundle: Bundle): SourceSettings;
  select(bundleId: string): void;
  /** Gives the params without those that only repeat a default, so that equal runs have equal params. */
  checkParams(params: Params): { params: Params } | { message: string; faults: FieldFault[] };
  /** `maxPages` is the run's, which may differ from the source's. */
  beginStarts(params: Params, maxPages: number | undefined): void;
  nextStarts(): StartChunk;
  addedLinks(addition: Addition): PageResult;
  sessionStart(params: Params): SessionStart;
  /** Loads the HTML parser, so that a handler's time limit does not pay for it. */
  prepareToParse(): void;
  /** Reports the pages in order: each as it ends, unless `pacing` lets it wait. */
  parse(params: Params, tasks: PageTask[], pacing?: Pacing): void;
  /** Runs a page's handler and gives its queries. Those in `swaps`, by their id, are answered as other queries. */
  trace(params: Params, task: PageTask, swaps: Map<string, Query>): TracedQuery[];
  merge(records: PartsOfRecord[]): MergedRecord[];
  runChecks(params: Params, figures: Omit<RunFigures, "params">, names: string[] | null): OwnVerdict;
}

export type ToThread = { [Name in keyof Calls]: { call: Name; parameters: Parameters<Calls[Name]> } }[keyof Calls];

/** Neighbouring pages share most links. One that this call has sent before goes as its place among those sent. */
export type SentPage = Omit<PageResult, "links"> & { links: (Link | number)[] };

export function pageSender(): (page: PageResult) => SentPage {
  const places = new Map<Link, number>();
  const send = (link: Link): Link | number => {
    const place = places.get(link);
    if (place === undefined) places.set(link, places.size);
    return place ?? link;
  };
  return (page) => ({ ...page, links: page.links.map(send) });
}

export function pageReceiver(): (page: SentPage) => PageResult {
  const received: Link[] = [];
  const receive = (link: Link | number): Link => {
    if (typeof link === "number") return received[link] as Link;
    received.push(link);
    return link;
  };
  return (page) => ({ ...page, links: page.links.map(receive) });
}

export type FromThread = { pages: SentPage[] } | { returned: unknown } | { threw: string };

/** Two files with the same code may read different files beside them. */
export function bundleId({ file, version, name = "" }: Bundle): string {
  return `${version} ${name} ${file}`;
}

export const NO_SOURCE = 'it exports no source. End it with "export default defineSource({ … })"';
