import type { z } from "zod";
import type { FormValue, FormValues } from "../../extract/page/form.ts";
import type { Page } from "../../extract/page/page.ts";
import type { Transfer, Webhook } from "../../model/destinations.ts";
import type { License } from "../../model/exported-record.ts";
import type { CustomEngine, EngineName, EngineOptions, Middleware } from "../../model/fetching-types.ts";
import type { Enctype } from "../../model/form.ts";
import type { RequestError } from "../../model/request.ts";
import type { Retention } from "../../model/retention.ts";
import type { Dropped } from "./steps.ts";
import type { Tunable } from "./tuning.ts";

/** A glob, in which `*` stands for any characters and `{a,b}` for a choice, or a RegExp. It sees the whole URL. */
export type UrlPattern = string | RegExp;

export type { License, RequestError };

/** A name that is written out must be one of the `Known`. Any other string is checked when the source runs. */
type HandlerName<Given, Known> = string extends Given ? Given : Given extends Known ? Given : Known;

export interface RequestOptions<Name = string> extends EngineOptions {
  /** The handler that gets the response. Default: the one running, or `parse` for a start request. */
  handler?: Name;
  /** The statuses that the handler gets besides a success, such as `[404]`. A redirect that is listed is not followed. */
  statuses?: number | readonly number[];
  /** The handler that runs, with `error` in its context, where the request would be skipped or fail at fetching. */
  onError?: Name;
  /** Handed to that handler as `data`. It is stored as JSON, and is part of the request's identity. */
  data?: unknown;
  /** Higher goes first. Default: 0. */
  priority?: number;
  /** Media types to read besides HTML, XML, JSON and text, such as `"application/pdf"`, `"image/*"` or `"office/*"`. */
  accept?: string | string[];
  /** Default: `"GET"`, or `"POST"` with a `body`, `json` or `form`. */
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  json?: unknown;
  /** Fields by name, or as pairs. One that is null or undefined is left out. `page.form()` gives a page's own. */
  form?: FormValues | [name: string, value: FormValue][];
  /** How `form` is written. Default: `"application/x-www-form-urlencoded"`. */
  enctype?: Enctype;
  /** The encoding of `form`. Default: what a browser would use on the page that sends it, else UTF-8. */
  charset?: string;
  /**
   * `"always"` (the default) revalidates a stored response. `"never"`, or an age such as `"24h"`, reuses it.
   * `"lastmod"`, in `sitemap()` and `feed()`, reuses it while the listing's date for it stays the same.
   * `"adaptive"` reuses it until the page is due, by how often it has changed. So does `{ min, max }`, which bounds
   * that interval in place of `"1h"` and `"30d"`.
   */
  refresh?: string | { min?: string; max?: string };
  /** Takes the place of the source's `proxy`. `false` goes direct. */
  proxy?: string | string[] | false;
  /** The time for the whole response, all of which the server may spend in silence. Default: the source's `limits`. */
  timeoutSeconds?: number;
  /**
   * Streams the body to the store and emits a `file` record for it, in place of running a handler.
   * `checksum` is written as `"sha256:…"`, `"sha512:…"`, `"sha1:…"` or `"md5:…"`.
   */
  download?: boolean | { name?: string; checksum?: string };
}

/** Options for `sitemap()` and `feed()`. The request options are those of the pages that it lists. */
export interface ListingOptions<Name = string>
  extends EngineOptions,
    Pick<
      RequestOptions<Name>,
      "handler" | "statuses" | "onError" | "data" | "priority" | "accept" | "refresh" | "proxy" | "timeoutSeconds"
    > {
  /** Follows only entries changed or published since then, and those with no date. The run then removes nothing. */
  modifiedSince?: Date | string;
  include?: UrlPattern | UrlPattern[];
  exclude?: UrlPattern | UrlPattern[];
}

export interface Listing<Name = string> extends ListingOptions<Name> {
  listing: "sitemap" | "feed";
  url: string | URL;
}

export type Target<Name = string> = string | URL | (RequestOptions<Name> & { url: string | URL }) | Listing<Name>;

export type Targets<Name = string> = Iterable<Target<Name> | AsyncIterable<Target<Name>>> | AsyncIterable<Target<Name>>;

export interface KindExpectations<Params> {
  /** The least number of records. */
  min?: number;
  /** The largest share of the last release's records that a run may lose. Default: 0.5, from 20 records up. */
  maxDrop?: number;
  /** For each field, the least share of records in which it is neither null nor empty. */
  filled?: Record<string, number>;
  /** `false` turns off the checks that compare a run with its last release, and a list leaves those fields out of them. */
  drift?: boolean | readonly string[];
  /** Ids that the run must find. */
  keys?: Iterable<string | number> | ((params: Params) => Iterable<string | number>);
}

export interface RecordKind<Data, Params> {
  /** What identifies a record: a field, several fields, or a function. Default: `id`, else `url`, else a hash. */
  key?: (keyof Data & string) | readonly (keyof Data & string)[] | ((data: Data) => unknown);
  expect?: KindExpectations<Params>;
  /** What several pages emit for one key becomes one record, and the schema checks that whole. Default: false. */
  merge?: boolean;
  /** Fields whose change alone does not make a record "changed". */
  ignoreChanges?: readonly (keyof Data & string)[];
}

// biome-ignore lint/suspicious/noExplicitAny: data that no schema describes is the user's to type
type Untyped = any;

/** Selectors give null where nothing matches. The schema rejects that when the page is parsed, not in the editor. */
type Unchecked<Value> = Value extends Date
  ? Value
  : Value extends object
    ? { [Field in keyof Value]: Unchecked<Value[Field]> | null | undefined }
    : Value;

/** A part may lack any field, but each item of its lists is whole. */
type PartOf<Value> = Value extends Date | readonly unknown[]
  ? Value
  : Value extends object
    ? { [Field in keyof Value]?: PartOf<Value[Field]> }
    : Value;

/** What `emit` takes for each kind. `Merges` holds each kind's `merge`, which is `unknown` where it has none. */
type Emitted<Schemas, Merges> = {
  [Kind in keyof Schemas]: Kind extends keyof Merges
    ? unknown extends Merges[Kind]
      ? Schemas[Kind]
      : { partOf: Schemas[Kind] }
    : Schemas[Kind];
};

type SchemaOutput<Schema> = Schema extends z.ZodType ? z.output<Schema> : Untyped;
type SchemaInput<Schema> = Schema extends z.ZodType
  ? Unchecked<z.input<Schema>>
  : Schema extends { partOf: infer Whole }
    ? PartOf<SchemaInput<Whole>>
    : object;
type ParamsOf<Schema> = Schema extends z.ZodType ? z.output<Schema> : Record<string, string>;

export interface Context<Schemas = Record<string, unknown>, Params = Record<string, string>, Handlers = string> {
  emit<Kind extends keyof Schemas & string>(kind: Kind, data: SchemaInput<Schemas[Kind]>): void;
  /** Asks for more pages. Relative URLs are resolved against this page, and null is ignored. */
  follow<Name extends string = string, SharedName extends string = string>(
    targets:
      | Target<HandlerName<Name, Handlers>>
      | Iterable<Target<HandlerName<Name, Handlers>> | null | undefined>
      | null
      | undefined,
    options?: RequestOptions<HandlerName<SharedName, Handlers>>,
  ): void;
  /** Adds to a counter of the run, which the report shows and checks can read. */
  count(name: string, amount?: number): void;
  /** The `data` that this request was given; `{}` where it had none. */
  data: Untyped;
  params: Params;
  /** Why the request did not get its page. It is there only where the handler runs as an `onError`. */
  error: RequestError;
  /** The run has a `maxPages` or a `maxDepth`, so what is followed may never be read. */
  isLimited: boolean;
}

export type Handler<Schemas = Record<string, unknown>, Params = Record<string, string>, Handlers = string> = (
  page: Page,
  context: Context<Schemas, Params, Handlers>,
) => void | Promise<void>;

/** Sees each emitted record before its schema does. It returns new data, `drop(reason)`, or nothing to leave it be. */
export type Step<Params = Record<string, string>> = (
  data: Untyped,
  context: { kind: string; page: Page; params: Params },
) => object | Dropped | undefined;

/** What a source's own check can see. */
export interface RunFigures<Params = Record<string, string>> {
  params: Params;
  /** False while the run is still going. */
  ended: boolean;
  counters: Record<string, number>;
  requests: { discovered: number; done: number; skipped: number; failed: number; open: number };
  /** Distinct records, by kind. */
  records: Record<string, number>;
  rejected: number;
  /** Final responses, by status. */
  statuses: Record<string, number>;
}

/** Passes by returning true or nothing. It fails by returning false, returning a sentence, or throwing. */
export type CheckFunction<Params> = (run: RunFigures<Params>) => boolean | string | undefined;

export type Check<Params> =
  | CheckFunction<Params>
  /** Also runs this often during the crawl, and stops it on failing. */
  | { check: CheckFunction<Params>; everySeconds: number };

export interface Limits {
  /** The most pages and downloads that a run requests. */
  maxPages?: number;
  /** The longest that a run is worked on. Time in which it is paused or interrupted does not count. */
  maxSeconds?: number;
  /** The most links between a start URL and a page. */
  maxDepth?: number;
  /** For a body, after decompression. Default: 32 MiB. */
  maxBytes?: number;
  /** Default: 50 MiB. */
  maxSitemapBytes?: number;
  /** Default: 2 GiB. */
  maxDownloadBytes?: number;
  /** For a whole response. Default: 300. */
  timeoutSeconds?: number;
  /** For a whole download. Default: 3600. */
  downloadSeconds?: number;
  /** For one call of a handler. Default: 30. */
  handlerSeconds?: number;
  /** How long a domain may keep answering 429 or 503 before its requests fail. Default: 3600. */
  refusalSeconds?: number;
  /** Default: 10. */
  maxRedirects?: number;
  /** Default: 8192. */
  maxUrlLength?: number;
  /** How often the same path segments may stand in a row in a link. Default: 3. */
  maxSegmentRepeats?: number;
  /** Query strings for one path. Default: 100,000. */
  maxQueryVariants?: number;
  /** Values of `data` for one URL. Default: 100. */
  maxDataVariants?: number;
  /** How many links are followed past the deepest page that gave a new record. Default: 500. */
  maxEmptyChain?: number;
}

/** Where a login's response has its token: a JSON field such as `"data.token"`, a header, or a RegExp's first group. */
type TokenPlace = string | RegExp;

export interface Session<Name = string, Params = Record<string, string>> {
  /** It and all that it follows run before any other request, and again when the session has lapsed. */
  login?: LoginRequest<Name> | ((params: Params) => LoginRequest<Name>);
  /** Whether a page shows that the session has lapsed. Default: a 401, or a redirect to the login's URL. */
  expired?: (page: Page) => unknown;
  /** Keeps cookies, browser storage and tokens for the next run. Default: false. */
  keep?: boolean;
  /** A file exported from a browser: a cookies.txt, an extension's JSON or a Playwright storage state. */
  cookies?: string | URL | ((params: Params) => string | URL);
  /** The token that goes with each request. Default: a JSON field such as `access_token`. `false` sends none. */
  token?:
    | false
    | TokenPlace
    | {
        from?: TokenPlace;
        /** Default: `Authorization`, with `Bearer` before the token. */
        header?: string;
        /** Origins that get it besides the one that gave it. */
        sites?: string | string[];
      };
}

/** Its handler is `login` by default, or none where the source has none of that name. */
export type LoginRequest<Name = string> = string | URL | (RequestOptions<Name> & { url: string | URL });

type Start<Name, Params> = Target<Name> | Targets<Name> | ((params: Params) => Targets<Name> | Promise<Targets<Name>>);

export interface Source<
  Schemas = Record<string, unknown>,
  ParamsSchema = unknown,
  Handlers extends string = string,
  StartName = string,
  Merges = unknown,
> {
  /** Letters, digits, `.`, `_` and `-`. Runs and records are kept under it. */
  name: string;
  /** One line, which `creel sources` shows. */
  description?: string;
  /** Recorded with every run and record. */
  license?: License;
  /** The schema of the run's parameters, which arrive as strings. */
  params?: ParamsSchema & z.ZodType;
  /** The settings that a run may replace with a param of the same name, as in `--param rate=5`. */
  tunable?: Tunable[];
  start: Start<HandlerName<StartName, NoInfer<Handlers>>, ParamsOf<ParamsSchema>>;
  /** Default: the start URLs' hosts, with or without `www.`, and wherever a start URL moved permanently. */
  scope?: {
    /** Each includes its subdomains. `"*"` is every domain. */
    domains?: string[];
    include?: UrlPattern | UrlPattern[];
    /** Wins over `include`. */
    exclude?: UrlPattern | UrlPattern[];
  };
  /** For each domain, across the whole fleet. */
  politeness?: {
    /** Requests a second. Default: 1. */
    rate?: number;
    /** Requests in flight. Default: 1. */
    concurrency?: number;
    /** Goes slower than `rate` as the site's latency grows. Default: false. */
    adaptive?: boolean;
  };
  /** Goes on without robots.txt. Every report of the source shows the reason. */
  robots?: { ignore: true; reason: string };
  /** Its first token is the name looked for in robots.txt. Default: `creel/<version>`. */
  userAgent?: string;
  /** A URL or address at which a site's operator can reach you, appended to the `User-Agent`. */
  contact?: string;
  /** Sent with every request. Those that hold credentials go only to the start URLs' sites. */
  headers?: Record<string, string>;
  /** The encoding of pages that declare none, or the wrong one, such as `"windows-1251"`. */
  encoding?: string;
  /** An HTTP(S) or SOCKS5 proxy's URL, a pool of them, or `false` for none. Default: `HTTPS_PROXY` and the like. */
  proxy?: string | string[] | false;
  /** Logs in before the crawl, and again when the session lapses. */
  session?: Session<HandlerName<StartName, NoInfer<Handlers>>, NoInfer<ParamsOf<ParamsSchema>>>;
  /** For pages that name no engine of their own. Default: `"http"`. */
  engine?: EngineName;
  /** Connects with a browser's TLS and HTTP/2 profile. Every report of the source shows the reason. */
  transport?: { profile: "chrome" | "firefox" | "safari"; reason: string };
  /** Runs in the fetcher, around each exchange. */
  middleware?: Middleware[];
  /** Engines of the source's own, by the name that `engine` then takes. */
  engines?: Record<string, CustomEngine>;
  /** Further attempts after a transient fault. Default: 3. */
  retries?: number;
  limits?: Limits;
  /** Gives the spelling by which a link is known, so that look-alikes are fetched once. What is sent is unchanged. */
  canonicalize?: (url: string) => string | URL;
  /** Recognises a block page that the built-in signs miss. */
  blocked?: (page: Page) => boolean | string | null | undefined;
  records?: {
    [Kind in keyof Schemas]: { schema?: Schemas[Kind] } & RecordKind<
      NoInfer<SchemaOutput<Schemas[Kind]>>,
      NoInfer<ParamsOf<ParamsSchema>>
    >;
  } & { [Kind in keyof Merges]: { merge?: Merges[Kind] } };
  /** Applied in order to every emitted record. */
  steps?: Step<NoInfer<ParamsOf<ParamsSchema>>>[];
  /** On every page, the first of each kind whose `urls` match emits a record, before the handler runs. */
  pages?: PageObject[];
  expect?: {
    /** The share of requests that may fail. Default: 0. */
    maxFailed?: number;
    /** The share of emitted records that may be rejected. Default: 0. */
    maxRejected?: number;
    /** The most responses allowed for a status (`404`) or a class of them (`"4xx"`). */
    unwantedStatuses?: Record<string, number>;
  };
  checks?: Record<string, Check<NoInfer<ParamsOf<ParamsSchema>>>>;
  /** A run sees only part of the collection, so it removes nothing. Default: true with `feed()`, else false. */
  incremental?: boolean;
  /**
   * A record whose page is still served but no longer linked: `"remove"` it at once, `"confirm"` that by the next run,
   * or `"keep"` it. Default: `"confirm"`.
   */
  unlinked?: "remove" | "confirm" | "keep";
  /**
   * When a coordinator runs it: a cron expression of five fields, or six with seconds first. `timeZone` is a name
   * such as `"Europe/Paris"`. Default: UTC.
   */
  schedule?: string | { cron: string; timeZone?: string; params?: Record<string, string> };
  /** How much history is kept. What is older is pruned by itself, but never the current dataset. Default: all of it. */
  retention?: Retention;
  /** Told of each run's end by a POST, signed with `secret`. Filters limit it to the changes that matter. */
  webhook?: Webhook | Webhook[];
  /** The exports and syncs that follow each release. */
  onRelease?: Transfer<string | URL> | Transfer<string | URL>[];
  handlers: Record<
    Handlers,
    Handler<NoInfer<KindsOrAny<Emitted<Schemas, Merges>>>, NoInfer<ParamsOf<ParamsSchema>>, NoInfer<Handlers>>
  >;
}

/** A source that declares no kinds may emit any. */
type KindsOrAny<Schemas> = [keyof Schemas] extends [never] ? Record<string, unknown> : Schemas;

export type FieldReaders = Record<string, (page: Page) => unknown>;

export interface PageDefinition<Fields extends FieldReaders> {
  /** The kind of record that it gives. */
  kind: string;
  /** The pages that it can read. */
  urls: UrlPattern | UrlPattern[];
  /** How each field of the record is read. */
  fields: Fields;
}

export interface PageObject<Fields extends FieldReaders = FieldReaders> extends PageDefinition<Fields> {
  /** The record of one page, whatever its URL. */
  read(page: Page): Promise<{ [Name in keyof Fields]: Awaited<ReturnType<Fields[Name]>> }>;
}
