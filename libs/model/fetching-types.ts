/** What a source may say about how its pages are fetched. */

import type { Action } from "./rendering.ts";

export type BrowserAction = Action;

/** `"http"`, `"browser"`, `"auto"`, or the name of one of the source's own `engines`. */
export type EngineName = "http" | "browser" | "auto" | (string & {});

export interface EngineOptions {
  /** Default: the source's `engine`, or `"browser"` where another of these options needs it. */
  engine?: EngineName;
  /** A selector that the finished page must have. With `"auto"`, an answer that lacks it goes to the browser. */
  waitFor?: string;
  /** Up to 50 steps, taken in order once the page has loaded. */
  actions?: BrowserAction[];
  /** A PNG of the window or the `"full"` page: `page.screenshot`, and a `file` record. */
  screenshot?: boolean | "full";
  /** The URLs whose JSON responses are kept as `page.captured`; `true` for all. */
  capture?: true | string | RegExp | (string | RegExp)[];
  /** What the browser loads besides scripts, styles and data. Default: none of these. */
  load?: ("images" | "media" | "fonts")[];
}

/** Header names are in lower case. Secrets have their values here. */
export interface FetchRequest {
  readonly url: string;
  readonly method: string;
  headers: Record<string, string>;
  body?: string | Buffer;
}

export interface FetchResponse {
  readonly status: number;
  headers: Record<string, string>;
  body: Buffer;
}

/** Changes what it is given, in place. It never sees robots.txt. */
export interface Middleware {
  /** Called in the order of the list, before each request is sent. */
  request?(request: FetchRequest): void | Promise<void>;
  /** Called in reverse order, before a 2xx response is stored. Downloads pass it by. */
  response?(response: FetchResponse, request: Readonly<FetchRequest>): void | Promise<void>;
}

export interface CustomRequest extends Readonly<FetchRequest> {
  /** The host's addresses that passed the address guard. Connect to one of these. Empty with a `proxy`. */
  addresses: string[];
  /** The URL of the proxy to go through, with its credentials. */
  proxy: string | undefined;
  /** Aborted when time is up, the fetcher stops, or the rest of the body is not wanted. */
  signal: AbortSignal;
}

export interface CustomResponse {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  /** As it came over the wire: Creel undoes whatever `content-encoding` says. */
  body: string | Uint8Array | AsyncIterable<Uint8Array>;
}

/** Makes exactly one exchange, and follows no redirect. What it throws is retried like a broken connection. */
export interface CustomEngine {
  /** It goes through `request.proxy`. An engine that does not say so is never called where a proxy applies. */
  supportsProxy?: boolean;
  fetch(request: CustomRequest): Promise<CustomResponse>;
}
