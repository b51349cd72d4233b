/** The shop's bad days. A fault is drawn once, and then answers in place of some pages for as long as it lasts. */
import { redirect } from "../support/sites.ts";
import { type Address, type Answer, html, json, NOT_FOUND, pageAt, sitemapOf, type View } from "./pages.ts";
import type { Shop } from "./shop.ts";
import type { Style } from "./styles.ts";

export interface Scene {
  shop: Shop;
  view: View;
  /** Another host, which answers everything with a consent form. */
  consentOrigin: string;
}

export type Strike = (address: Address, path: string) => Answer | undefined;

export interface Fault {
  name: string;
  needs: Style["has"][number];
  /** It looks like a real delisting, and so can be told from one only by being over the next day. */
  isSilent?: true;
  /** `forbid` puts a path into robots.txt. */
  draw(scene: Scene, forbid: (path: string) => void): Strike;
}

type Answering = (scene: Scene, address: Address, path: string) => Answer;

const to = (location: string): Answer => ({ ...redirect(location), body: "" });
const empty: Answering = () => ({ body: "" });
const toHome: Answering = (_, { isApi }) => to(isApi ? "/api/" : "/");
const notice = (title: string) => (): Answer => ({
  body: `<html><head><title>${title}</title></head><body><h1>${title}</h1><p>${new Date().toISOString()}</p></body></html>`,
});

/** In the midst of the last price, with the whole page's ETag. */
const cut: Answering = ({ shop, view }, address) => {
  const whole = pageAt(shop, address, view);
  const at = Math.max(whole.body.lastIndexOf("$") + 2, whole.body.lastIndexOf('"price":') + 9, whole.body.length >> 1);
  return { ...whole, body: whole.body.slice(0, at) };
};

function ofOneList(name: string, answer: Answering): Fault {
  return {
    name: `a list ${name}`,
    needs: "lists",
    draw(scene) {
      const { shop } = scene;
      const category = shop.dice.pick(shop.categories);
      const page = 1 + shop.dice.upTo(shop.pagesOf(category) - 1);
      return (address, path) =>
        address.what === "list" && address.category === category && address.page === page
          ? answer(scene, address, path)
          : undefined;
    },
  };
}

/** A few products, or three in ten, or as many as `share` says. */
function someProducts({ listed, dice }: Shop, share?: number): Set<string> {
  const count = share || dice.chance(0.4) ? Math.ceil(listed.length * (share ?? 0.3)) : 1 + dice.upTo(4);
  return new Set(dice.some(listed, count).map(({ sku }) => sku));
}

function ofProducts(name: string, answer: Answering, share?: number): Fault {
  return {
    name: `pages ${name}`,
    needs: "products",
    draw(scene) {
      const struck = someProducts(scene.shop, share);
      return (address, path) =>
        address.what === "product" && struck.has(address.sku) ? answer(scene, address, path) : undefined;
    },
  };
}

function ofValues(name: string, show: View["show"]): Fault {
  return {
    name,
    needs: "fields",
    draw:
      ({ shop, view }) =>
      (address) =>
        pageAt(shop, address, { ...view, show }),
  };
}

export const FAULTS: Fault[] = [
  ofOneList("gives 404", () => NOT_FOUND),
  ofOneList("gives a soft 404", ({ shop }, { isApi }) =>
    isApi ? json({ message: "No such list" }) : html(shop, "Page not found", "<p>Try the search.</p>"),
  ),
  ofOneList("has no results", ({ shop }, { isApi, category, page }) =>
    isApi ? json({ products: [], next: null }) : html(shop, `Aisle ${category}, page ${page}`, "<p>No results.</p>"),
  ),
  ofOneList("is empty", empty),
  ofOneList("gives 204", () => ({ status: 204, body: "" })),
  ofOneList("gives 206", (...given) => ({ ...cut(...given), status: 206 })),
  ofOneList("gives an error in JSON", () => json({ error: "upstream timed out" })),
  ofOneList("redirects to the home page", toHome),
  ofOneList("is cut", cut),
  {
    name: "a child sitemap is empty",
    needs: "sitemaps",
    draw({ shop }) {
      const struck = shop.dice.pick(shop.categories);
      return ({ what, category }) => (what === "sitemap" && category === struck ? sitemapOf("urlset", []) : undefined);
    },
  },
  {
    ...ofOneList("ends its pagination early", ({ shop, view }, address) =>
      pageAt(shop, address, { ...view, endsEarly: true }),
    ),
    isSilent: true,
  },
  {
    name: "pagination shifts during the crawl",
    needs: "lists",
    isSilent: true,
    draw({ shop }) {
      const struck = shop.dice.pick(shop.categories);
      let hasShifted = false;
      return ({ what, category, page }) => {
        const [first] = shop.inCategory(struck);
        if (hasShifted || !first || what !== "list" || category !== struck || page !== 2) return undefined;
        hasShifted = true;
        shop.withdraw(first);
        return undefined;
      };
    },
  },
  ofProducts("redirect to a consent host", ({ consentOrigin }, _, path) =>
    to(`${consentOrigin}/consent?continue=${path}`),
  ),
  ofProducts("redirect in a loop", (_scene, _address, path) => to(path)),
  ofProducts("redirect to the home page", toHome),
  ofProducts("have a wrong type", ({ shop, view }, address) => ({
    ...pageAt(shop, address, view),
    headers: { "content-type": "application/octet-stream" },
  })),
  {
    name: "pages are forbidden by robots.txt",
    needs: "products",
    draw({ shop }, forbid) {
      for (const sku of someProducts(shop)) forbid(`/p/${sku}$`);
      return () => undefined;
    },
  },
  ofProducts("are a maintenance notice", notice("Down for maintenance")),
  ofProducts("are a notice in German", notice("Wartungsarbeiten"), 0.3),
  ofProducts("are empty", empty),
  ofProducts("are cut", cut),
  ofProducts("redirect to a login form", (_scene, _address, path) => to(`/login?next=${path}`), 0.5),
  ofValues("a nullable field is null everywhere", (product) => ({ ...product, brand: null })),
  ofValues("prices are 100 times larger", (product) => ({
    ...product,
    price: product.price && Math.round(product.price * 100),
  })),
];
