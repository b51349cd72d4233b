import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { constants, crc32, deflateRawSync, gzipSync } from "node:zlib";
import { load } from "cheerio";
import { makeIdentity } from "../../../libs/net/testing/certificates.ts";
import { addressOf, startNginx } from "./nginx.ts";
import type { PageRecord, Site } from "./records.ts";

const GZIP_HEADER = gzipSync("").subarray(0, 10);

/** Each domain has an index page that links to its articles, which are distinct copies of `pages`, in turn. */
export async function serveNews(pages: Buffer[], domains: number, articlesPerDomain: number): Promise<Site> {
  const identity = makeIdentity(Array.from({ length: domains }, (_, index) => `IP:${addressOf(index)}`).join());
  const { dir, origins, close } = await startNginx({
    domains,
    identity,
    server: "root $server_addr; gzip_static always;",
  });
  const records = new Map<string, PageRecord>();
  const publish = (url: URL, { record, gzipWith }: Original): void => {
    // Equal bodies would be stored only once.
    writeFileSync(join(dir, url.hostname, `${url.pathname}.gz`), gzipWith(`<!-- ${url} -->`));
    records.set(url.href, { url: url.href, ...record });
  };
  const articles = pages.map(originalOf);
  const names = Array.from({ length: articlesPerDomain }, (_, index) => `${index}.html`);
  const index = originalOf(
    Buffer.from(`<title>News</title>${names.map((name) => `<a href=${name}>Read</a>`).join("")}`),
  );
  for (const origin of origins) {
    mkdirSync(join(dir, new URL(origin).hostname));
    for (const name of names) publish(new URL(name, origin), articles[records.size % articles.length] as Original);
    publish(new URL("index.html", origin), index);
  }
  return {
    startUrls: origins.map((origin) => `${origin}/index.html`),
    pages: records.size,
    isNews: true,
    env: { NODE_EXTRA_CA_CERTS: join(dir, "cert.pem") },
    recordOf: (url) => records.get(url),
    close,
  };
}

interface Original {
  record: Omit<PageRecord, "url">;
  /** The page and an ending as one gzip member, without compressing the page again. */
  gzipWith(ending: string): Buffer;
}

function originalOf(page: Buffer): Original {
  const $ = load(page.toString());
  $("script, style, noscript, iframe, template").remove();
  const sections = [...$("h2")].map((h2) => $(h2).text());
  const blocks = deflateRawSync(page, { finishFlush: constants.Z_SYNC_FLUSH });
  const checksum = crc32(page);
  return {
    record: { title: $("title").first().text(), sections, links: $("a[href]").length },
    gzipWith(ending) {
      const trailer = Buffer.alloc(8);
      trailer.writeUInt32LE(crc32(ending, checksum));
      trailer.writeUInt32LE(page.length + ending.length, 4);
      return Buffer.concat([GZIP_HEADER, blocks, deflateRawSync(ending), trailer]);
    },
  };
}
