import type { Report } from "../../../libs/ledger/reports/report.ts";
import { sha256 } from "../../../libs/util/digest.ts";
import { serve } from "../../site/serve.ts";
import { FLAT_OUT } from "./creel.ts";

export interface Catalogue {
  /** The fields of a source that reads it, for `Workspace.source`. */
  source: string;
  records: number;
  /** Each changes a share of the pages or the records, other ones each time, and gives how many records changed. */
  changePages(share: number): number;
  changeRecords(share: number): number;
  close(): Promise<void>;
}

/** An index page that links to pages of products, which have ETags. */
export async function serveCatalogue(pages: number, recordsAPage: number): Promise<Catalogue> {
  const prices = Array.from({ length: pages * recordsAPage }, (_, id) => 100 + (id % 900));
  const product = (id: number) =>
    `<li data-sku="${id}"><h2>Product ${id}</h2><p>${sha256(String(id))}</p><b>${prices[id]}</b></li>`;
  const listOf = (length: number, item: (index: number) => string) =>
    `<!doctype html><html><title>Shop</title><ul>${Array.from({ length }, (_, index) => item(index)).join("")}</ul></html>`;
  const site = await serve(({ url = "", headers }, response) => {
    if (!/^\/\d*$/.test(url)) return response.writeHead(404).end();
    const body =
      url === "/"
        ? listOf(pages, (page) => `<li><a href="/${page}">Page ${page}</a></li>`)
        : listOf(recordsAPage, (index) => product(Number(url.slice(1)) * recordsAPage + index));
    const etag = `"${sha256(body).slice(0, 16)}"`;
    if (headers["if-none-match"] === etag) return response.writeHead(304, { etag }).end();
    return response.writeHead(200, { etag, "content-type": "text/html" }).end(body);
  });
  let day = 0;
  const change = (share: number, unitOf: (id: number) => number): number => {
    const every = Math.round(1 / share);
    const changed = [...prices.keys()].filter((id) => unitOf(id) % every === day % every);
    for (const id of changed) prices[id] = Number(prices[id]) + 1;
    day += 1;
    return changed.length;
  };
  return {
    source: `start: ["${site.url}/"],
      politeness: ${JSON.stringify(FLAT_OUT)},
      records: { product: { key: "sku" } },
      handlers: {
        parse(page, { follow }) {
          follow(page.links(), { handler: "products" });
        },
        products(page, { emit }) {
          for (const item of page.all("li"))
            emit("product", { sku: item.attr("data-sku"), name: item.text("h2"), about: item.text("p"), price: item.number("b") });
        },
      }`,
    records: prices.length,
    changePages: (share) => change(share, (id) => Math.floor(id / recordsAPage)),
    changeRecords: (share) => change(share, (id) => id),
    close: site.close,
  };
}

/** Throws unless the run was released with just these changes. */
export function checkChanges(report: Report, expected: Partial<Report["records"]>): void {
  const wanted = Object.entries({ added: 0, changed: 0, removed: 0, ...expected });
  if (report.release && wanted.every(([name, count]) => report.records[name as keyof Report["records"]] === count))
    return;
  throw new Error(`A run did not release ${JSON.stringify(expected)}: ${JSON.stringify(report)}`);
}
