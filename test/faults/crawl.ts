import { setTimeout as sleep } from "node:timers/promises";
import type { Report } from "../../libs/ledger/reports/report.ts";
import { seededFraction } from "../site/seeded.ts";
import { type Shop, startShop } from "../site/shop.ts";
import { productPath } from "../site/shop-pages.ts";
import { PRODUCTS_PER_PAGE } from "../site/shop-routes.ts";
import type { Evidence, Loss } from "./checks.ts";
import { patiently } from "./patience.ts";
import type { Rig } from "./rigs.ts";
import { POLITENESS, type Poison, shopSource } from "./source.ts";

const RECOVERY_MS = 10_000;
const LATENCY_MS = 60;
/** A page that kills its process does so three times, and its lease runs out after each. */
const POISON_MS = 90_000;

/** One run against a shop that keeps growing until `finish`, so that every fault finds work left. */
export class Crawl<On extends Rig = Rig> {
  readonly #poisoned = new Map<string, RegExp>();
  readonly #losses: Loss[] = [];
  readonly #strikes: Evidence["strikes"] = [];
  #isGrowing = true;
  #draws = 0;
  #fetchedWhenAimed = 0;

  private constructor(
    readonly rig: On,
    private readonly shop: Shop,
    private readonly source: string,
    private readonly seed: number,
  ) {}

  static async begin<On extends Rig>(rig: On, source: string, seed: number): Promise<Crawl<On>> {
    const shop = await startShop({ products: 2 * PRODUCTS_PER_PAGE, seed });
    const crawl = new Crawl(rig, shop, source, seed);
    shop.addFault({ kind: "latency", delayMs: LATENCY_MS, on: ({ path }) => crawl.#growAhead(path) });
    rig.workspace.source(source, shopSource(shop.url));
    await rig.begin(source);
    return crawl;
  }

  /** Waits for a seeded time of up to `mostMs`. */
  dither(mostMs: number): Promise<void> {
    return sleep(mostMs * seededFraction(this.seed, this.source, this.#draws++));
  }

  /** Waits until the crawl is in full swing, and then for a seeded moment. */
  async aim(): Promise<void> {
    await this.rig.whole();
    await this.dither(500);
    await patiently("the crawl to have work left", async () => {
      const { requests, network } = await this.#report();
      this.#fetchedWhenAimed = network.fetched;
      return requests.done > 0 && requests.open > 0;
    });
  }

  noteStrike(name: string): void {
    this.#strikes.push({ name, logLength: this.shop.log.length });
  }

  /** For a fault to call once it has struck, if what a process had fetched may have gone with it. */
  allowRefetches(): void {
    const pages = [...this.#served()].filter((path) => path !== "/robots.txt").length;
    const inFlight = pages - this.#fetchedWhenAimed + POLITENESS.concurrency;
    this.#losses.push({ logLength: this.shop.log.length, inFlight });
  }

  /** Renames a product that is yet to be fetched, and waits for its page to fail. */
  async poison(name: string, { reason, isFatal }: Omit<Poison, "code">): Promise<void> {
    this.shop.editProduct(this.#nextSku(), { name });
    this.#poisoned.set(this.#nextSku(), reason);
    const hasFailed = async () => {
      const { requests, network } = await this.#report();
      this.#fetchedWhenAimed = network.fetched;
      return requests.failed >= this.#poisoned.size;
    };
    const { processes } = this.rig;
    // A lone process is the fetcher too.
    if (isFatal)
      for (const process of processes) process.onCrash = () => processes.length === 1 && this.allowRefetches();
    await patiently("the poisonous page to fail", hasFailed, POISON_MS);
    for (const process of processes) process.onCrash = undefined;
  }

  /** Gives the time until every product fetched so far, and one more, has its record. Throws past the promised time. */
  async recover(limitMs = RECOVERY_MS): Promise<number> {
    const began = performance.now();
    const served = this.#served();
    const skus = this.shop.products.map(({ sku }) => sku).filter((sku) => served.has(productPath(sku)));
    const awaited = new Set([...skus, this.#nextSku()].filter((sku) => !this.#poisoned.has(sku)));
    const hasCaughtUp = async () => {
      const { items } = await this.rig.client().lines("exportRecords", { source: this.source, latest: true });
      for await (const { id } of items) awaited.delete(id);
      return awaited.size === 0;
    };
    await patiently("work to resume", hasCaughtUp, limitMs).catch((cause) => {
      throw new Error(`There is still no record of ${[...awaited].join(", ")}`, { cause });
    });
    return performance.now() - began;
  }

  async finish(): Promise<Evidence> {
    const { rig, source, shop } = this;
    this.#isGrowing = false;
    await rig.finish(source);
    return {
      products: shop.products,
      log: shop.log,
      poisoned: this.#poisoned,
      losses: this.#losses,
      strikes: this.#strikes,
      report: await rig.workspace.json(["status", source]),
      records: await rig.workspace.lines(["export", source]),
      failures: await rig.workspace.lines(["failures", source]),
    };
  }

  close(): Promise<void> {
    return this.shop.close();
  }

  /** Keeps a whole page of the catalogue beyond any that is asked for. */
  #growAhead(path: string): true {
    const page = Number(/^\/catalog\?page=(\d+)/.exec(path)?.[1] ?? 0);
    const missing = this.#isGrowing ? (page + 1) * PRODUCTS_PER_PAGE - this.shop.products.length : 0;
    for (let added = 0; added < missing; added++) this.shop.addProduct();
    return true;
  }

  #served(): Set<string> {
    return new Set(this.shop.log.map(({ path }) => path));
  }

  #nextSku(): string {
    const served = this.#served();
    const product = this.shop.products.find(({ sku }) => !served.has(productPath(sku)));
    if (!product) throw new Error("The crawl has no work left");
    return product.sku;
  }

  async #report(): Promise<Report> {
    const [report] = (await this.rig.client().call("listRuns", { source: this.source })).items;
    if (!report) throw new Error("The run has not begun");
    return report;
  }
}
