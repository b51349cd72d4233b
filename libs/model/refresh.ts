/** A `Refresh` header or meta tag that sends the reader straight on is a redirect. */

/** Stands in a stored response for the refresh that is followed from it, as `SECONDS URL`. */
export const REFRESHES_TO = "creel-refresh";

/** A page that waits for longer is there to be read, and then reloads, shows the next slide or ends a session. */
export const MAX_REFRESH_SECONDS = 15;

export interface Refresh {
  seconds: number;
  /** Empty where the page only reloads. */
  url: string;
}

/** By HTML's "shared declarative refresh steps". Null where a browser would ignore it. */
export function parseRefresh(content = ""): Refresh | null {
  const [match, seconds, written = ""] =
    /^(?=[\d.])(\d*)[\d.]*(?:$|(?=[\s;,])\s*[;,]?\s*(.*))/s.exec(content.trim()) ?? [];
  if (match === undefined) return null;
  const url = written.replace(/^url\s*=\s*/i, "");
  const [quote] = /^["']/.exec(url) ?? [];
  return { seconds: Number(seconds), url: quote ? (url.split(quote)[1] ?? "") : url };
}
