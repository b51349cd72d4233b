/** The shop on a good day: as HTML, as a JSON API, and as sitemaps. */
import type { Reply } from "../support/sites.ts";
import { PAGE_SIZE, type Product, type Shop } from "./shop.ts";

export type Answer = Reply & { body: string };

export interface Address {
  what: "home" | "list" | "product" | "index" | "sitemap" | "other";
  isApi: boolean;
  category: number;
  page: number;
  sku: string;
}

export const NOT_FOUND: Answer = { status: 404, body: "<h1>Not here</h1>" };

export function addressOf(path: string): Address {
  const url = new URL(path, "http://shop.test");
  const [, section = "", name = ""] = url.pathname.replace(/^\/api/, "").split("/");
  const kinds = { "": "home", c: "list", p: "product", "sitemap.xml": "index", maps: "sitemap" } as const;
  return {
    what: kinds[section as keyof typeof kinds] ?? "other",
    isApi: url.pathname.startsWith("/api"),
    category: Number.parseInt(name, 10),
    page: Number(url.searchParams.get("page") ?? 1),
    sku: name,
  };
}

export function listPath(category: number, page: number): string {
  return `/c/${category}${page > 1 ? `?page=${page}` : ""}`;
}

export function html(shop: Shop, title: string, main: string): Answer {
  const menu = shop.categories.map((category) => `<a href="/c/${category}">Aisle ${category}</a>`).join(" ");
  return {
    body: `<!doctype html><html><head><title>${title}</title></head><body><nav>${menu}</nav>
<main><h1>${title}</h1>${main}</main><footer>The model shop</footer></body></html>`,
  };
}

export function json(value: unknown): Answer {
  return { headers: { "content-type": "application/json" }, body: JSON.stringify(value) };
}

export function sitemapOf(kind: "urlset" | "sitemapindex", urls: string[]): Answer {
  const entry = kind === "urlset" ? "url" : "sitemap";
  const entries = urls.map((url) => `<${entry}><loc>${url}</loc></${entry}>`).join("");
  return {
    headers: { "content-type": "application/xml" },
    body: `<?xml version="1.0"?><${kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">${entries}</${kind}>`,
  };
}

export function dataOf({ sku, name, price, brand }: Product) {
  return { sku, name, price, brand };
}

function card({ sku, name, price, brand }: Product, link: boolean): string {
  const title = link ? `<a href="/p/${sku}">${name}</a>` : name;
  return `<div class="product" data-sku="${sku}"><p class="name">${title}</p>${brand ? `<p class="brand">${brand}</p>` : ""}
<p class="price">${price === null ? "Sold out" : `$${price}`}</p></div>`;
}

export interface View {
  origin: string;
  /** Stands between the truth and what a page shows. */
  show?: (product: Product) => Product;
  endsEarly?: boolean;
}

function list(shop: Shop, { category, page, isApi }: Address, { show = (same) => same, endsEarly }: View): Answer {
  const exists = shop.categories.includes(category) || shop.leftServed.has(category);
  if (!exists || page > shop.pagesOf(category)) return NOT_FOUND;
  const products = shop
    .inCategory(category)
    .slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)
    .map(show);
  const next = page < shop.pagesOf(category) && !endsEarly ? listPath(category, page + 1) : null;
  if (isApi) return json({ products: products.map(dataOf), next: next && `/api${next}` });
  const cards = products.map((product) => card(product, true)).join("");
  return html(shop, `Aisle ${category}, page ${page}`, cards + (next ? `<a rel="next" href="${next}">More</a>` : ""));
}

export function pageAt(shop: Shop, address: Address, view: View): Answer {
  const { origin, show = (same) => same } = view;
  switch (address.what) {
    case "home":
      return address.isApi
        ? json({ lists: shop.categories.map((category) => `/api/c/${category}`) })
        : html(shop, "The model shop", "<p>Welcome.</p>");
    case "list":
      return list(shop, address, view);
    case "product": {
      const product = shop.products.find(({ sku, state }) => sku === address.sku && state !== "gone");
      return product ? html(shop, product.name, card(show(product), false)) : NOT_FOUND;
    }
    case "index":
      return sitemapOf(
        "sitemapindex",
        shop.categories.map((category) => `${origin}/maps/${category}.xml`),
      );
    case "sitemap":
      return sitemapOf(
        "urlset",
        shop.inCategory(address.category).map(({ sku }) => `${origin}/p/${sku}`),
      );
    case "other":
      return NOT_FOUND;
  }
}
