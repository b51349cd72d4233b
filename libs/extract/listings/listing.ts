import { promisify } from "node:util";
import { constants, gunzip } from "node:zlib";
import { CreelError, codeOf, messageOf } from "../../util/errors.ts";
import { decodeText } from "../../util/text/decode.ts";
import { checkedEncodingOf } from "../../util/text/encoding.ts";
import { type Entry, type FetchedDocument, type Listing, NotAListing, webUrl } from "./entry.ts";
import { readJsonFeed } from "./feed-json.ts";
import { FeedXml } from "./feed-xml.ts";
import { SitemapXml } from "./sitemap-xml.ts";
import { XmlReader } from "./xml.ts";

/** The sitemap protocol's limit, after decompression. */
export const SITEMAP_MAX_BYTES = 50 * 1024 * 1024;

const SNIFFED_CHARACTERS = 4096;

/** Reads any sitemap or feed, known by its content, since servers give these every media type. */
export async function readListing(document: FetchedDocument, expected: "sitemap" | "feed"): Promise<Listing> {
  const { bytes, cut } = await unpack(document.bytes, expected);
  const parameters = document.contentType?.replace(/^[^;]*/, "") ?? "";
  const contentType = `application/xml${parameters}`;
  const { text } = decodeText(bytes, contentType, document.encoding);
  try {
    const listing = readText(text, document.url, cut);
    // Only now, so that a file that is no listing at all is called that.
    if (!cut && text.includes("\ufffd")) checkedEncodingOf(bytes, contentType, document.encoding);
    return cut ? { ...listing, damage: "The gzip stream is cut short." } : listing;
  } catch (error) {
    throw error instanceof NotAListing ? new CreelError(`Not a ${expected}: it looks like ${error.message}`) : error;
  }
}

async function unpack(bytes: Uint8Array, noun: string, cut = false): Promise<{ bytes: Uint8Array; cut: boolean }> {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return { bytes, cut };
  const finishFlush = cut ? constants.Z_SYNC_FLUSH : constants.Z_FINISH;
  try {
    return { bytes: await promisify(gunzip)(bytes, { maxOutputLength: SITEMAP_MAX_BYTES, finishFlush }), cut };
  } catch (error) {
    // What comes before a cut is sound. After any other fault, such as a wrong checksum, nothing is.
    if (codeOf(error) === "Z_BUF_ERROR" && !cut) return unpack(bytes, noun, true);
    throw new CreelError(
      codeOf(error) === "ERR_BUFFER_TOO_LARGE"
        ? `The ${noun} is larger than the limit of ${SITEMAP_MAX_BYTES / 2 ** 20} MiB after decompression`
        : `The ${noun}'s gzip stream is corrupt: ${messageOf(error)}`,
    );
  }
}

function readText(text: string, url: string, cut: boolean): Listing {
  const start = text.trimStart().slice(0, SNIFFED_CHARACTERS);
  if (!start) throw new NotAListing("an empty file");
  if (start.startsWith("{")) return readJsonFeed(text.trimStart(), url);
  if (start.startsWith("<") || start.includes("<?xml")) {
    const { format, damage } = new XmlReader(url, xmlFormatOf).read(text);
    return { kind: format.kind, entries: format.entries, damage };
  }
  if (start.includes("\0")) throw new NotAListing("binary data");
  return readLines(cut ? text.slice(0, text.lastIndexOf("\n") + 1) : text);
}

function xmlFormatOf(rootName: string): SitemapXml | FeedXml | undefined {
  if (rootName === "urlset") return new SitemapXml("sitemap");
  if (rootName === "sitemapindex") return new SitemapXml("sitemap index");
  return ["rss", "rdf", "feed", "channel"].includes(rootName) ? new FeedXml() : undefined;
}

/** A text sitemap has one absolute URL a line. */
function readLines(text: string): Listing {
  const entries: Entry[] = [];
  let otherLines = 0;
  for (const [line] of text.matchAll(/\S[^\r\n]*/g)) {
    const url = webUrl(line.split("\t", 1)[0]);
    if (url) entries.push({ url });
    else if (!line.startsWith("#")) otherLines++;
  }
  if (entries.length === 0) throw new NotAListing(text.includes("\uFFFD") ? "binary data" : "text with no URL in it");
  // An error message that mentions an address must not pass for the whole of a site.
  return {
    kind: "sitemap",
    entries,
    damage: otherLines >= entries.length ? "Half of the lines or more are not URLs." : undefined,
  };
}
