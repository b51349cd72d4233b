/** A sitemap or a feed as it was fetched. */
export interface FetchedDocument {
  url: string;
  contentType?: string | null | undefined;
  bytes: Uint8Array;
  /** The source's `encoding`. */
  encoding?: string | undefined;
}

/** What an entry says, in any format. Dates are ISO 8601, in UTC. */
export interface Entry {
  url: string;
  title?: string | null;
  published?: string | null;
  modified?: string | null;
}

export interface Listing {
  kind: "sitemap" | "sitemap index" | "feed";
  entries: Entry[];
  /** Why entries may be missing, as a sentence. */
  damage?: string | undefined;
}

/** Its message says what the document looks like instead, as in "an HTML page". */
export class NotAListing extends Error {
  override name = "NotAListing";
}

/** The http or https URL that a reference stands for, or null. With no base, it must be absolute. */
export function webUrl(reference: string | undefined, base?: string): string | null {
  const text = reference?.trim();
  if (!text) return null;
  // Any words would resolve against a base, so a reference with a space in it must at least start like a URL.
  if (/\s/.test(text) && !/^(?:https?:)?\//i.test(text)) return null;
  const href = URL.parse(text, base)?.href;
  return href && /^https?:/.test(href) ? href : null;
}
