/** The ways in which the shop is crawled, each with what its dataset should hold. */
import { canonicalJson } from "../../libs/util/json.ts";
import { FAST } from "../support/sources.ts";
import { dataOf, listPath } from "./pages.ts";
import type { Product, Shop } from "./shop.ts";

type Data = Record<string, unknown>;

export interface Style {
  name: string;
  /** What a fault can strike. `fields`: a record has fields of its own, where an article has only its text. */
  has: ("lists" | "sitemaps" | "products" | "fields")[];
  /** The fields of a source's file, or the name of a built-in source with the path that it starts at. */
  source: { fields(origin: string): string } | { builtIn: string; path: string };
  /** By id, what each true record says. */
  truth(shop: Shop, origin: string, products: Product[]): Map<string, string>;
  /** What a record says, in the same form. */
  said(data: Data): string;
}

const READ_CARD = `(card) => ({ sku: card?.attr("data-sku"), name: card?.text(".name") ?? null, price: card?.number(".price") ?? null, brand: card?.text(".brand") ?? null })`;
const FOLLOW_LISTS = 'follow(page.links("nav a, a[rel=next]"))';

function written(name: string, has: Style["has"], path: string, handlers: string): Style {
  return {
    name,
    has: [...has, "fields"],
    source: {
      fields: (origin) =>
        `start: ["${origin}${path}"], ${FAST}, records: { product: { key: "sku" } }, handlers: { ${handlers} }`,
    },
    truth: (_shop, _origin, products) =>
      new Map(products.map((product) => [product.sku, canonicalJson(dataOf(product))])),
    said: canonicalJson,
  };
}

function productPages(products: Product[], origin: string): [string, string][] {
  const says = ({ name, price }: Product): string => `${name} ${price === null ? "Sold out" : `$${price}`}`;
  return products.map((product) => [`${origin}/p/${product.sku}`, says(product)]);
}

function listPages(shop: Shop, origin: string): [string, string][] {
  return shop.categories.flatMap((category) =>
    Array.from({ length: shop.pagesOf(category) }, (_, index): [string, string] => [
      origin + listPath(category, index + 1),
      `Aisle ${category}, page ${index + 1}`,
    ]),
  );
}

/** A product's page must have its name and price. Of other pages only the title is compared. */
function articleSays({ url, title, markdown }: Data): string {
  const price = /Sold out|\$[\d.]+/.exec(String(markdown).replaceAll("\\", ""))?.[0];
  return String(url).includes("/p/") ? `${title} ${price}` : String(title);
}

export const STYLES: Style[] = [
  written(
    "details",
    ["lists", "products"],
    "/",
    `parse(page, { follow }) { ${FOLLOW_LISTS}; follow(page.links(".product a"), { handler: "product" }); },
    product(page, { emit }) { emit("product", { ...(${READ_CARD})(page.all(".product")[0]), sku: page.url.split("/").pop() }); }`,
  ),
  written(
    "rows",
    ["lists"],
    "/",
    `parse(page, { emit, follow }) { ${FOLLOW_LISTS}; for (const card of page.all(".product")) emit("product", (${READ_CARD})(card)); }`,
  ),
  written(
    "api",
    ["lists"],
    "/api/",
    `parse(page, { emit, follow }) {
      const { lists = [], products = [], next } = page.json();
      follow([...lists, next]);
      for (const product of products) emit("product", product);
    }`,
  ),
  {
    name: "sitemap",
    has: ["sitemaps", "products"],
    source: { builtIn: "sitemap", path: "/sitemap.xml" },
    truth: (_shop, origin, products) => new Map(productPages(products, origin)),
    said: articleSays,
  },
  {
    name: "site",
    has: ["lists", "products"],
    source: { builtIn: "site", path: "/" },
    truth: (shop, origin, products) =>
      new Map([[`${origin}/`, "The model shop"], ...listPages(shop, origin), ...productPages(products, origin)]),
    said: articleSays,
  },
];
