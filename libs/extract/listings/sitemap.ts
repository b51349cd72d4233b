import type { FetchedDocument } from "./entry.ts";
import { readListing } from "./listing.ts";

export interface SitemapEntry {
  url: string;
  /** ISO 8601, in UTC. */
  lastModified: string | null;
}

export interface Sitemap {
  /** Whether the entries are further sitemaps or pages. */
  kind: "index" | "urls";
  entries: SitemapEntry[];
  /** Only where the document is cut short or malformed, so that entries may be missing: a sentence that says how. */
  damage?: string;
}

/** Reads an XML or text sitemap, or a feed as one, gzipped or not. Anything else is refused with a CreelError. */
export async function parseSitemap(document: FetchedDocument): Promise<Sitemap> {
  const { kind, entries, damage } = await readListing(document, "sitemap");
  return {
    kind: kind === "sitemap index" ? "index" : "urls",
    entries: entries.map(({ url, modified, published }) => ({ url, lastModified: modified ?? published ?? null })),
    ...(damage && { damage }),
  };
}
