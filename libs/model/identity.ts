import { digest } from "../util/digest.ts";
import { canonicalJson } from "../util/json.ts";
import type { EngineChoice, Exchange, NewRequest, ProxyChoice, RequestDetails, RequestKind } from "./request.ts";
import { routeOf } from "./routes.ts";
import { pathWithoutSession, queryWithoutSession } from "./session-ids.ts";

const TRACKING_PARAMETER =
  /^(utm_\w+|gclid|gclsrc|dclid|gbraid|wbraid|gad_source|srsltid|fbclid|msclkid|yclid|twclid|ttclid|igshid|mc_cid|mc_eid|_ga|_gl|_hsenc|_hsmi|mkt_tok)$/i;

function normaliseEscapes(text: string): string {
  if (!text.includes("%")) return text;
  // A hex digit stays escaped after a stray "%", where it would form a new escape.
  const hasStray = /%(?![0-9a-f]{2})/i.test(text);
  return text.replace(/%[0-9a-f]{2}/gi, (escaped) => {
    const character = String.fromCharCode(Number.parseInt(escaped.slice(1), 16));
    return /[\w.~-]/.test(character) && !hasStray ? character : escaped.toUpperCase();
  });
}

function normaliseQuery(search: string): string {
  const pairs = normaliseEscapes(search.slice(1))
    .split("&")
    .map((pair) => ({ pair, name: pair.split("=", 1)[0] ?? "" }))
    .filter(({ pair, name }) => pair !== "" && !TRACKING_PARAMETER.test(name))
    // The sort is stable, since the order of one name's values can matter to a server.
    .sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
  return pairs.length ? `?${pairs.map(({ pair }) => pair).join("&")}` : "";
}

/** The spelling by which a URL is known. It is never the one that is sent. Of a fragment, only a route stays. */
export function normaliseUrl({ origin, pathname, search, hash }: URL): string {
  const query = search && normaliseQuery(queryWithoutSession(search));
  return origin + normaliseEscapes(pathWithoutSession(pathname)) + query + routeOf(hash);
}

/** The spelling in the keys of format 1, which knew nothing of session ids or routes. */
export function formerUrl({ origin, pathname, search }: URL): string {
  return origin + normaliseEscapes(pathname) + normaliseQuery(search);
}

/**
 * What a page is called in `page.url` and in provenance, whichever link led to it. The name that an earlier run stored
 * stays, unless it has a tracking parameter, so that records keep their ids.
 */
export function pageUrl(url: string, earlier?: string): string {
  const normal = normaliseUrl(new URL(url));
  if (earlier === undefined || earlier === normal) return normal;
  const named = new URL(earlier);
  const isTracked = [...named.searchParams.keys()].some((name) => TRACKING_PARAMETER.test(name));
  return !isTracked && normaliseUrl(named) === normal ? earlier : normal;
}

/** The same for a request as it was made, before any redirect. */
export function askedUrl({ url, response }: { url: string; response: { url: string } }, knownAs = url): string {
  return pageUrl(knownAs, response.url);
}

type Sent = Omit<Exchange, "url"> & EngineChoice & Pick<RequestDetails, "proxy">;

export function responseKey(source: string, normalUrl: string, sent: Sent): string {
  const headers = sent.headers ? canonicalJson(sent.headers) : "";
  const engine = (sent.engine ?? "http") + (sent.rendering ? canonicalJson(sent.rendering) : "");
  // A proxy is often chosen for the country that it shows the site.
  const route = sent.proxy ? JSON.stringify(sent.proxy.urls) : "";
  return digest(source, engine + route, sent.method ?? "GET", normalUrl, headers, sent.body ?? "");
}

export function proxyKey(proxy: ProxyChoice | undefined): string | undefined {
  return proxy && digest(...proxy.urls);
}

/** The responses of one exchange before and after a POST have keys that agree in this many digits. */
export const EXCHANGE_DIGITS = 24;

/** Marks a response's key with what its request came after. Doing that twice takes the mark off again. */
export function toggleMark(key: string, { after, data }: RequestDetails): string {
  if (!after) return key;
  const mark = digest(canonicalJson([after.login, after.post, after.byData && data]) + (after.session ?? ""));
  const tail = (hex: string): number => Number.parseInt(hex.slice(EXCHANGE_DIGITS), 16);
  return key.slice(0, EXCHANGE_DIGITS) + ((tail(key) ^ tail(mark)) >>> 0).toString(16).padStart(8, "0");
}

/** What tells apart requests that share a response. */
export function variantOf(kind: RequestKind, details: RequestDetails): string {
  const { handler, data, download, filter, accept, statuses, onError } = details;
  // What `onError` has made of a refused type cannot be taken back when another link accepts it.
  if (statuses || onError) return canonicalJson([kind, handler, data, download, filter, accept, statuses, onError]);
  // A sitemap or feed hands `accept` on to its pages, so it is read for each.
  return canonicalJson([kind, handler, data, download, filter, ...(filter && accept ? [accept] : [])]);
}

/** The smaller key wins a conflict of records, and what is read after a POST or a login should win, as the newer. */
export function requestKey(response: string, variant: string, isLater = false): string {
  const key = digest(response, variant);
  return isLater ? `000000${key.slice(6)}` : key;
}

/** The same for links that tell a run nothing new. */
export function linkKey({ key, accept }: NewRequest): string {
  return accept ? `${key} ${accept}` : key;
}

export function recordKey(source: string, kind: string, id: string): string {
  return digest(source, kind, id);
}
