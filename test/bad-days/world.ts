/** One shop, served on loopback, and the dataset that one source keeps of it. */
import { sha256 } from "../../libs/util/digest.ts";
import type { Sites, Visit } from "../support/sites.ts";
import type { Fault, Strike } from "./faults.ts";
import { addressOf, html, pageAt } from "./pages.ts";
import type { Rig } from "./rigs.ts";
import { Dice, Shop } from "./shop.ts";
import type { Style } from "./styles.ts";

const CONSENT = "<html><head><title>Before you go on</title></head><body><p>We use cookies.</p></body></html>";
const LOGIN_FORM = '<form method="post"><input name="user"><input type="password" name="password"></form>';

export class World {
  readonly shop: Shop;
  readonly source: string;
  origin = "";
  #consentOrigin = "";
  #strike: Strike | undefined;
  #forbidden: string[] = [];

  private constructor(
    private readonly rig: Rig,
    readonly style: Style,
    label: string,
  ) {
    this.shop = new Shop(new Dice(label));
    this.source = `${"builtIn" in style.source ? style.source.builtIn : style.name}.${label}`;
  }

  /** The label is its seed, and part of its source's name. */
  static async open(rig: Rig, sites: Sites, style: Style, label: string): Promise<World> {
    const world = new World(rig, style, label);
    world.origin = (await sites.of({ "*": (visit) => world.#answer(visit), "/robots.txt": () => world.#robots() })).url;
    world.#consentOrigin = (await sites.of({ "*": CONSENT })).url;
    if ("fields" in style.source) rig.creel.source(world.source, style.source.fields(world.origin));
    return world;
  }

  /** With no fault, the shop is well again. */
  suffer(fault?: Fault): void {
    this.#forbidden = [];
    const scene = { shop: this.shop, view: { origin: this.origin }, consentOrigin: this.#consentOrigin };
    this.#strike = fault?.draw(scene, (path) => this.#forbidden.push(path));
  }

  truth(): Map<string, string> {
    return this.style.truth(this.shop, this.origin, this.shop.listed);
  }

  /** What the pages of withdrawn products say, where they are served still. */
  leftovers(): Map<string, string> {
    const unlisted = this.shop.products.filter(({ state }) => state === "unlisted");
    return this.style.truth(this.shop, this.origin, unlisted);
  }

  /** Crawls it, a day after the last time. */
  async crawl() {
    const { source } = this.style;
    await this.rig.passDay(this.source, this.origin);
    const params = "builtIn" in source ? { url: this.origin + source.path, rate: "1000", concurrency: "4" } : {};
    return this.rig.creel.crawl(this.source, undefined, params);
  }

  /** By id, what each released record says. */
  async released(): Promise<Map<string, string>> {
    const records: { id: string; data: Record<string, unknown> }[] = await this.rig.creel.records(this.source);
    return new Map(records.map(({ id, data }) => [id, this.style.said(data)]));
  }

  #robots() {
    const rules = this.#forbidden.map((path) => `Disallow: ${path}\n`).join("");
    return { headers: { "content-type": "text/plain" }, body: `User-agent: *\n${rules}` };
  }

  #answer({ request }: Visit) {
    const path = request.url ?? "/";
    if (path.startsWith("/login")) return html(this.shop, "Members", LOGIN_FORM);
    const address = addressOf(path);
    const struck = this.#strike?.(address, path);
    const sound = pageAt(this.shop, address, { origin: this.origin });
    const etag = `"${sha256(sound.body).slice(0, 16)}"`;
    if (!struck && !sound.status && request.headers["if-none-match"] === etag)
      return { status: 304, headers: { etag } };
    const answer = struck ?? sound;
    const isSameDocument = sound.body.startsWith(answer.body);
    return { ...answer, headers: { ...answer.headers, ...(isSameDocument && { etag }) } };
  }
}
