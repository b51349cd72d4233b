import { isoDate } from "./dates.ts";
import { type Entry, webUrl } from "./entry.ts";
import type { XmlElement, XmlFormat } from "./xml.ts";

/** The entries of a `urlset` or a `sitemapindex`, in whatever namespace. */
export class SitemapXml implements XmlFormat {
  readonly entries: Entry[] = [];

  constructor(readonly kind: "sitemap" | "sitemap index") {}

  isEntry({ name, parent }: XmlElement): boolean {
    return name === "url" || name === "sitemap" || (name === "loc" && isRoot(parent));
  }

  onEntry(element: XmlElement): void {
    if (element.fields.some((field) => field.name === "loc")) this.addLocations(element.fields);
    else if (isRoot(element.parent) || element.parent?.name === "loc") this.addBareUrl(element);
  }

  /** Some sitemaps put every location in one entry, each followed by its date. */
  private addLocations(fields: XmlElement[]): void {
    let latest: Entry | undefined;
    let earlyDate: string | null = null;
    for (const { name, text, base } of fields) {
      if (name === "loc") {
        const url = webUrl(text, base);
        latest = { url: url ?? "", modified: earlyDate };
        earlyDate = null;
        if (url) this.entries.push(latest);
      } else if (name === "lastmod") {
        if (latest) latest.modified ??= isoDate(text);
        else earlyDate = isoDate(text);
      }
    }
  }

  /** Others leave out `loc`, or `url`, or swap the two. */
  private addBareUrl({ text, fields }: XmlElement): void {
    const url = webUrl(text);
    if (url) this.entries.push({ url, modified: isoDate(fields.find((field) => field.name === "lastmod")?.text) });
  }
}

function isRoot(element: XmlElement | undefined): boolean {
  return element?.name === "urlset" || element?.name === "sitemapindex";
}
