import { Parser } from "htmlparser2";
import { isoDate } from "./dates.ts";
import { type Entry, webUrl } from "./entry.ts";
import type { XmlElement, XmlFormat } from "./xml.ts";

/** Local names, the best first. They count in any namespace, which takes in Dublin Core's. */
const PUBLISHED = ["published", "pubdate", "issued", "date", "created"];
const MODIFIED = ["updated", "modified"];

const ALTERNATE = /^(?:http:\/\/www\.iana\.org\/assignments\/relation\/)?alternate$/i;

/** Keeps the HTML parser, whose time grows with the square of the nesting, from being handed a whole document. */
const MAX_TITLE_CHARACTERS = 8192;

/** The entries of RSS 0.9x, 1.0 and 2.0 and of Atom 0.3 and 1.0, which real feeds mix freely. */
export class FeedXml implements XmlFormat {
  readonly kind = "feed";
  readonly entries: Entry[] = [];

  isEntry({ name }: XmlElement): boolean {
    return name === "item" || name === "entry";
  }

  onEntry(entry: XmlElement): void {
    const url = linkOf(entry);
    if (!url) return;
    const { fields } = entry;
    this.entries.push({
      url,
      title: titleOf(entry),
      published: dateOf(fields, PUBLISHED),
      modified: dateOf(fields, MODIFIED),
    });
  }
}

/** RSS's link, else Atom's alternate link, a web page first, else an identifier that is also an address. */
function linkOf({ fields, attributes }: XmlElement): string | undefined {
  const links = fields.filter(
    ({ name, attributes }) => name === "link" && ALTERNATE.test(attributes.rel?.trim() || "alternate"),
  );
  const pages = links.filter((link) => /html/i.test(link.attributes.type || "html"));
  const candidates = [
    ...links.map(({ text, base, attributes }) => (attributes.href ? null : webUrl(text, base))),
    ...[...pages, ...links].map(({ attributes, base }) => webUrl(attributes.href, base)),
    ...fields.filter(isPermalink).map(({ text, base }) => webUrl(text, base)),
    webUrl(attributes["rdf:about"]),
  ];
  return candidates.find((url) => url !== null);
}

/** A `guid` is a permalink by default, yet many are plain numbers, which would resolve as relative URLs. */
function isPermalink({ name, text, attributes }: XmlElement): boolean {
  return name === "guid" && !/false/i.test(attributes.ispermalink ?? "") && /^\s*(?:https?:)?\//i.test(text);
}

function titleOf({ name: entryName, fields }: XmlElement): string | null {
  const title = fields.find(({ name }) => name === "title") ?? fields.find(({ name }) => name === "dc:title");
  if (!title) return null;
  const { type = "", mode } = title.attributes;
  let text = title.text.slice(0, MAX_TITLE_CHARACTERS);
  if (mode === "base64") text = Buffer.from(text, "base64").toString();
  if (/^(?:text\/)?html$/i.test(type)) text = htmlText(text);
  // RSS never says whether a title is HTML. Its entities are nearly always meant as such, and its `<` is not.
  else if (entryName === "item") text = text.replace(/&#?\w+;/g, htmlText);
  return text.replace(/\s+/g, " ").trim() || null;
}

function htmlText(html: string): string {
  let text = "";
  new Parser({
    ontext(part) {
      text += part;
    },
  }).end(html);
  return text;
}

function dateOf(fields: XmlElement[], localNames: string[]): string | null {
  for (const localName of localNames) {
    const date = isoDate(fields.find(({ name }) => name.slice(name.indexOf(":") + 1) === localName)?.text);
    if (date) return date;
  }
  return null;
}
