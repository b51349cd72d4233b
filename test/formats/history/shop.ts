/** The site and the sources whose history the fixture holds. */
import { createHash } from "node:crypto";
import { serve } from "../../site/serve.ts";
import { linksTo } from "../../support/sites.ts";
import { until } from "../../support/until.ts";

/** A request's key is a digest of its URL, so the site must come back at the same address. */
const ADDRESS = { host: "127.0.59.1", port: 4759 };
export const SITE = `http://${ADDRESS.host}:${ADDRESS.port}`;

export const SOURCES = {
  shop: `params: z.object({ aisle: z.string() }),
    start: ({ aisle }) => ["${SITE}/aisle/" + aisle],
    license: { name: "CC0 1.0" },
    politeness: { rate: 1000, concurrency: 2 },
    retries: 0,
    records: {
      product: { key: "sku", schema: z.object({ sku: z.string(), price: z.number(), name: z.string() }), expect: { maxDrop: 1 } },
      offer: { key: "code", schema: z.object({ code: z.string() }), expect: { maxDrop: 1 } },
    },
    handlers: {
      parse(page, { emit, follow }) {
        for (const code of page.texts("li")) emit("offer", { code });
        follow(page.links(), { handler: "product" });
      },
      product(page, { emit }) {
        emit("product", { sku: page.text("h1"), price: page.number("b"), name: page.text("p") });
      },
    },`,
  news: `params: z.object({ from: z.string(), to: z.string() }),
    start: ({ from }) => ["${SITE}/news/" + from.slice(0, 10)],
    politeness: { rate: 1000 },
    retries: 0,
    records: { story: { key: "day", schema: z.object({ day: z.string() }) } },
    handlers: { parse(page, { emit }) { emit("story", { day: page.text("h1") }); } },`,
};

export interface Stock {
  /** The products that each aisle links to. Product 5 is linked at an old address, which redirects. */
  a: number[];
  b: number[];
  offers: string[];
  /** By product. One with no price here gives 404. */
  prices: Record<number, number | "ask" | "broken">;
  /** Without it, the news of January 2 is forbidden. */
  hasAllNews?: boolean;
}

/** As it was during the run that was interrupted. */
export const LAST_STOCK: Stock = {
  a: [1, 2, 3, 4, 5, 9, 10, 11, 12],
  b: [4, 7, 8],
  offers: ["spring", "winter"],
  prices: { 1: 11, 2: 20, 3: 30, 4: 44, 5: 50, 7: 70, 8: 80, 9: 90, 10: 100, 11: 110, 12: 120 },
};

function pageAt(path: string, stock: Stock): { status: number; body?: string; location?: string } {
  const [, section, name = ""] = path.split("/");
  const price = stock.prices[Number(name)];
  if (section === "old") return { status: 301, location: `/p/${name}` };
  if (section === "news")
    return name.endsWith("02") && !stock.hasAllNews ? { status: 403 } : { status: 200, body: `<h1>${name}</h1>` };
  if (section === "aisle" && (name === "a" || name === "b")) {
    const offers = name === "a" ? stock.offers.map((code) => `<li>${code}</li>`).join("") : "";
    return { status: 200, body: offers + linksTo(...stock[name].map((sku) => (sku === 5 ? "/old/5" : `/p/${sku}`))) };
  }
  if (section !== "p" || price === undefined) return { status: 404 };
  if (price === "broken") return { status: 500 };
  return { status: 200, body: `<h1>${name}</h1><b>${price}</b><p>Kettle № ${name}, Zoë's “best” \\ ${price}</p>` };
}

export async function startShop(stock: Stock) {
  const shop = { stock, beforeAnswer: (_path: string): unknown => undefined };
  const site = await until("the shop's address to be free", () =>
    serve(async ({ url = "", headers }, response) => {
      await shop.beforeAnswer(url);
      const { status, body = "", location } = pageAt(url, shop.stock);
      const etag = `"${createHash("md5").update(body).digest("hex")}"`;
      if (status === 200 && headers["if-none-match"] === etag) return response.writeHead(304, { etag }).end();
      response
        .writeHead(status, { "content-type": "text/html; charset=utf-8", etag, ...(location && { location }) })
        .end(body);
    }, ADDRESS),
  );
  return Object.assign(shop, site);
}
