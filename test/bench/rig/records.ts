import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { isDeepStrictEqual } from "node:util";

export interface PageRecord {
  url: string;
  title: string;
  sections: string[];
  /** How many links it has. */
  links?: number;
}

/** A site to crawl, and the records that a crawl of it must give. */
export interface Site {
  startUrls: string[];
  pages: number;
  /** Only the links of its start pages are followed, and each record counts its page's links. */
  isNews?: boolean;
  /** What a crawler needs to reach it. */
  env?: Record<string, string>;
  recordOf(url: string): PageRecord | undefined;
  close(): Promise<void>;
}

/** Throws unless the JSON Lines file has each page's record, once, as the `data` of a line. `mayDiffer` may be wrong. */
export async function checkRecords(file: string, site: Site, mayDiffer = 0): Promise<void> {
  const seen = new Set<string>();
  let differing = 0;
  for await (const line of createInterface({ input: createReadStream(file) })) {
    const record: PageRecord = JSON.parse(line).data;
    const expected = site.recordOf(record.url);
    if (!expected || (!isDeepStrictEqual(tidy(record), tidy(expected)) && ++differing > mayDiffer)) {
      throw new Error(`${file} has ${JSON.stringify(record)} in place of ${JSON.stringify(expected)}.`);
    }
    if (seen.has(record.url)) throw new Error(`${file} has ${record.url} twice.`);
    seen.add(record.url);
  }
  if (seen.size !== site.pages) throw new Error(`${file} has ${seen.size} records, not ${site.pages}.`);
}

// The crawlers differ in what they do to white space.
function tidy({ title, sections, links }: PageRecord): unknown[] {
  return [links, ...[title, ...sections].map((text) => text.replace(/\s+/g, ""))];
}
