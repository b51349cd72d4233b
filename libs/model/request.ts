import type { Json } from "../util/json.ts";
import type { RefreshRule } from "./freshness.ts";
import type { Pattern } from "./patterns.ts";
import type { ReferrerPolicy } from "./referrer.ts";
import type { Attachments, Rendering } from "./rendering.ts";

/** What a request is for. Only pages, downloads, sitemaps and feeds count in a report. */
export type RequestKind = "page" | "download" | "sitemap" | "feed" | "robots" | "discover";

/**
 * A request that no link led to, made to check what the last release had: `direct` for a page that the run did not
 * reach, and `again` for a list whose rows may have moved while it was crawled.
 */
export type Probe = "direct" | "again";

/** What goes to the server. Where a secret belongs it holds a marker, for the names in `secrets` only. */
export interface Exchange {
  url: string;
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  secrets?: string[];
}

export interface Download {
  name?: string;
  /** `algorithm:hex`, in lower case. */
  checksum?: string;
}

/** Which entries of a sitemap or feed are followed. */
export interface ListingFilter {
  modifiedSince?: string;
  include?: Pattern[];
  exclude?: Pattern[];
}

/** How a response is got, where that is not plain HTTP. A sitemap or feed only hands it on to its pages. */
export interface EngineChoice {
  engine?: string;
  rendering?: Rendering;
}

/** A request's own proxies. With none, it goes direct. */
export interface ProxyChoice {
  urls: string[];
  /** Apart from the request's other secrets, so that no URL that a page gives can have these values put in. */
  secrets?: string[] | undefined;
}

/** What a request was followed from, directly or not. Each POST is known by its handler. */
export interface After {
  login?: string | undefined;
  /** The last other POST since then. */
  post?: string | undefined;
  /** It is followed straight from the POST, and its `data` tells it from what others of them gave. */
  byData?: true;
  /**
   * It is a step of `session.login`, up to its credentials or past them. Or it asks again for a page that was read, with
   * the session or as a guest, to learn whether the login works.
   */
  session?: "login" | "loggedIn" | "check" | "guest";
}

/** All that a source said of a request, besides its URL and priority. Defaults are left out to keep rows small. */
export interface RequestDetails extends Omit<Exchange, "url">, EngineChoice {
  handler: string;
  /** The encoding of a form's text and secrets, where it is not UTF-8. */
  charset?: string;
  data?: Json;
  accept?: string[];
  /** The age up to which a stored response is used without asking the site. */
  reuseMs?: number;
  /** A sitemap or feed only hands it on to its pages. */
  refresh?: RefreshRule;
  /** Its date in the listing, for `refresh: "lastmod"`. */
  listedAt?: string | undefined;
  download?: Download;
  proxy?: ProxyChoice | undefined;
  timeoutSeconds?: number | undefined;
  /** Those that its handler gets besides a success, in order. */
  statuses?: number[] | undefined;
  onError?: string | undefined;
  filter?: ListingFilter;
  after?: After;
  /** The URL as `canonicalize` spells it or without a likely session id, where that changes its query. */
  knownAs?: string;
  /** Of the link that it was first found by. */
  referrerPolicy?: ReferrerPolicy | undefined;
}

/** Why a request did not get its page. */
export interface RequestError {
  /** One word, such as `status`, `robots`, `dns` or `timeout`. */
  cause: string;
  /** A sentence. */
  reason: string;
}

/** Why a request did not end as done. */
export interface Ending extends RequestError {
  state: "skipped" | "failed";
}

export type FailureStage = "discover" | "fetch" | "parse" | "validate";

export interface NewRequest {
  key: string;
  responseKey: string;
  kind: RequestKind;
  url: string;
  priority: number;
  /** A RequestDetails, as JSON. */
  details: string;
  /** As in `details`. It is no part of `key`, so a known request may have to widen its own. */
  accept?: string[];
  /** It has a `refresh` in `details`, and so may need no place under `maxPages`. */
  isRefreshable?: true;
  /** Set where the request ends without being tried. */
  ending?: Ending;
  /** The groups of look-alike URLs that it counts against. */
  variantOf?: { query?: string; data?: string };
}

export interface StoredResponse {
  url: string;
  status: number;
  headers: Record<string, string>;
  engine: string;
  fetchedAt: string;
  /** Null where the body was not read. */
  sha256: string | null;
  /** The SHA-256 of each. */
  attachments?: Attachments<string> | null;
}

/** The SHA-256 of no bytes, which a record cites where its request got no body. The store need not have it. */
export const NO_BODY = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

/** The stored bodies that a response cites. */
export function hashesOf({ sha256, attachments }: StoredResponse): string[] {
  return sha256 ? [sha256, ...Object.values(attachments ?? {})] : [];
}

/** Where a request has been redirected to. */
export interface Hop extends Exchange {
  /** The responses that led here. */
  trail: string[];
  /** The answer may depend on the trail, through a cookie or a POST, so no other request shares it. */
  stateful: boolean;
  /** The trail has left the site where it began, and carries no credentials any more. */
  foreign: boolean;
  referrerPolicy?: ReferrerPolicy | undefined;
  /** The page that refreshed to it, which takes the place of the one that linked. */
  referrer?: string | undefined;
  /** It replays a run of format 1, whose keys do not tell what came after a POST. */
  unmarked?: boolean | undefined;
}

export function skipped(cause: string, reason: string): Ending {
  return { state: "skipped", cause, reason };
}

export function failed(cause: string, reason: string): Ending {
  return { state: "failed", cause, reason };
}

/** The user asked for a start request by name, so passing over it is a failure. A probe was Creel's own idea, and never is one. */
export function endingFor(request: { isStart: boolean; probe?: Probe | null }, ending: Ending): Ending {
  if (request.probe) return { ...ending, state: "skipped" };
  return request.isStart ? { ...ending, state: "failed" } : ending;
}

/** A status that the same request may not get a moment later. */
export function isTransientError(status: number): boolean {
  return status >= 500 || status === 408;
}

export function isListing(kind: RequestKind): boolean {
  return kind === "sitemap" || kind === "feed";
}

export function isCounted(kind: RequestKind): boolean {
  return kind !== "robots" && kind !== "discover";
}
