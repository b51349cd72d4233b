import { CreelError } from "../../util/errors.ts";
import type { FetchedDocument, Listing } from "./entry.ts";
import { readListing } from "./listing.ts";

export interface FeedEntry {
  url: string;
  /** Plain text. */
  title: string | null;
  /** ISO 8601, in UTC. Where the feed says only when the entry was updated, that time. */
  published: string | null;
}

export interface Feed {
  entries: FeedEntry[];
  /** As of a sitemap. */
  damage: string | undefined;
}

/**
 * Reads the entries that have a link from RSS, Atom or JSON Feed; from damaged XML, those that are certain.
 * Anything else is refused with a CreelError.
 */
export async function readFeedEntries(document: FetchedDocument): Promise<Listing> {
  const { kind, entries, damage } = await readListing(document, "feed");
  if (kind !== "feed") throw new CreelError(`Not a feed: it looks like a ${kind}, which sitemap() reads`);
  if (damage && entries.length === 0) throw new CreelError(`The feed has no entry that can be read. ${damage}`);
  return { kind, entries, damage };
}

/** The same, with one date for each entry. */
export async function parseFeed(document: FetchedDocument): Promise<Feed> {
  const { entries, damage } = await readFeedEntries(document);
  const dated = entries.map(({ url, title = null, published, modified }) => ({
    url,
    title,
    published: published ?? modified ?? null,
  }));
  return { entries: dated, damage };
}
