import { isoDate } from "./dates.ts";
import { type Entry, type Listing, NotAListing, webUrl } from "./entry.ts";

/** Reads JSON Feed 1 and 1.1. */
export function readJsonFeed(text: string, url: string): Listing {
  const feed = parseJson(text);
  if (!isObject(feed) || !Array.isArray(feed.items)) throw new NotAListing("JSON with no list of items");
  const entries = feed.items.filter(isObject).flatMap((item) => entryOf(item, url) ?? []);
  // Many an API answers with `items` too, so with nothing to show a feed must say that it is one.
  if (entries.length === 0 && !stringOf(feed.version)?.includes("jsonfeed.org")) {
    throw new NotAListing("JSON that is not a JSON Feed");
  }
  return { kind: "feed", entries };
}

function entryOf(item: Record<string, unknown>, base: string): Entry | null {
  const url =
    webUrl(stringOf(item.url), base) ?? webUrl(stringOf(item.external_url), base) ?? webUrl(stringOf(item.id));
  if (!url) return null;
  return {
    url,
    title: stringOf(item.title)?.replace(/\s+/g, " ").trim() || null,
    published: isoDate(stringOf(item.date_published)),
    modified: isoDate(stringOf(item.date_modified)),
  };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new NotAListing("JSON that is malformed or cut short");
  }
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

function stringOf(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}
