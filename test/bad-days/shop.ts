/** A shop whose truth is known: its products, the pages that show them, and the ways in which it really changes. */
import { seededFraction } from "../site/seeded.ts";

export const PAGE_SIZE = 6;
const CATEGORIES = 5;
const FIRST_PRODUCTS = 64;

export interface Product {
  sku: string;
  name: string;
  /** Null where it is sold out. */
  price: number | null;
  brand: string | null;
  category: number;
  /** A product that is withdrawn is in no list. Its page is gone, or is served still. */
  state: "listed" | "gone" | "unlisted";
}

export class Dice {
  #throws = 0;

  constructor(private readonly seed: string) {}

  fraction(): number {
    return seededFraction(this.seed, this.#throws++);
  }

  chance(share: number): boolean {
    return this.fraction() < share;
  }

  upTo(most: number): number {
    return Math.floor(this.fraction() * (most + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.upTo(items.length - 1)] as Item;
  }

  some<Item>(items: readonly Item[], count: number): Item[] {
    const ranked = items.map((item) => ({ item, rank: this.fraction() })).sort((a, b) => a.rank - b.rank);
    return ranked.slice(0, count).map(({ item }) => item);
  }
}

const GOODS = ["Kettle", "Lamp", "Chair", "Teapot", "Blanket", "Clock", "Basket", "Mirror"];
const FINISHES = ["Oak", "Copper", "Linen", "Slate", "Amber", "Birch", "Glass"];

export class Shop {
  /** Newest first, so that each addition shifts the pages. */
  readonly products: Product[] = [];
  readonly categories = Array.from({ length: CATEGORIES }, (_, index) => index + 1);
  /** Categories that are closed, and whose lists are served still. */
  readonly leftServed = new Set<number>();
  #lastCategory = CATEGORIES;

  constructor(readonly dice: Dice) {
    for (let made = 0; made < FIRST_PRODUCTS; made++) this.#add(this.categories[made % CATEGORIES] ?? 1);
  }

  get listed(): Product[] {
    return this.products.filter(({ state }) => state === "listed");
  }

  inCategory(category: number): Product[] {
    const shown = this.leftServed.has(category) ? "unlisted" : "listed";
    return this.products.filter((product) => product.category === category && product.state === shown);
  }

  pagesOf(category: number): number {
    return Math.max(1, Math.ceil(this.inCategory(category).length / PAGE_SIZE));
  }

  /** Never a category's last, since a list that is suddenly empty cannot be told from a fault. */
  withdraw(product: Product): void {
    if (this.inCategory(product.category).length > 2) product.state = this.dice.chance(0.6) ? "gone" : "unlisted";
  }

  /** Makes one day's real changes, and names the notable ones. */
  passDay(): string[] {
    const { dice } = this;
    for (const product of dice.some(this.listed, dice.upTo(4))) product.price = this.#price();
    for (const product of dice.some(this.listed, dice.upTo(2))) this.withdraw(product);
    const wanted = this.listed.length < FIRST_PRODUCTS ? 3 : 1;
    for (let added = dice.upTo(wanted); added > 0; added--) this.#add(dice.pick(this.categories));
    const events = {
      "a product moves": () => {
        const product = dice.pick(this.listed);
        if (this.inCategory(product.category).length > 2) product.category = dice.pick(this.categories);
      },
      "a sale": () => {
        for (const product of this.listed) product.price &&= Math.max(1, Math.round(product.price * 70) / 100);
      },
      "some sell out": () => {
        for (const product of dice.some(this.listed, 3 + dice.upTo(9))) product.price = null;
      },
      "a restock": () => {
        for (const product of this.listed) product.price ??= this.#price();
      },
      "a category closes": () => this.#replaceCategory(),
    };
    const happening = Object.entries(events).filter(() => dice.chance(0.07));
    for (const [, happen] of happening) happen();
    return happening.map(([name]) => name);
  }

  #replaceCategory(): void {
    const [closed = 0] = this.categories.splice(this.dice.upTo(CATEGORIES - 1), 1);
    const state = this.dice.chance(0.5) ? "gone" : "unlisted";
    for (const product of this.products) if (product.category === closed) product.state = state;
    if (state === "unlisted") this.leftServed.add(closed);
    this.categories.push(++this.#lastCategory);
    for (let added = 0; added < PAGE_SIZE + 2; added++) this.#add(this.#lastCategory);
  }

  #price(): number {
    return (2000 + this.dice.upTo(120_000)) / 100;
  }

  #add(category: number): void {
    const { dice } = this;
    const number = this.products.length + 1;
    this.products.unshift({
      sku: `A-${number}`,
      name: `${dice.pick(FINISHES)} ${dice.pick(GOODS)} ${number}`,
      price: this.#price(),
      brand: dice.chance(0.9) ? dice.pick(["Norr", "Vale", "Hale"]) : null,
      category,
      state: "listed",
    });
  }
}
