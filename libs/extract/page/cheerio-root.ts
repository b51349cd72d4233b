import type { Cheerio, CheerioAPI, CheerioOptions } from "cheerio";
import { type AnyNode, Document, hasChildren } from "domhandler";
import { lazyPackage } from "../../util/lazy-package.ts";
import { watched } from "./queries.ts";
import type { UrlResolver } from "./urls.ts";

const cheerio = lazyPackage<typeof import("cheerio")>("cheerio");

type Call = Parameters<CheerioAPI>;

type PageOptions = CheerioOptions & { urls: UrlResolver };

let shared: CheerioAPI | undefined;

/**
 * A cheerio root for one tree. `cheerio.load` defines a new class each time, which costs more than parsing the page
 * and undoes the engine's optimisations, so all pages share one `$` and pass it their own root.
 */
export function cheerioRoot(tree: Document, options: PageOptions): CheerioAPI {
  shared ??= loadShared();
  const base = shared;
  const settings = base(tree, undefined, tree, options).options;
  const $ = (selector: Call[0], context: Call[1], root: Call[2] = tree, overrides?: CheerioOptions) =>
    base(selector, context, root, { ...settings, ...overrides });
  return Object.assign($, base, { _root: tree, _options: settings, prototype: base.prototype }) as CheerioAPI;
}

function loadShared(): CheerioAPI {
  const base = cheerio().load(new Document([]));
  const { find, prop } = base.fn;
  Object.assign(base.fn, {
    // `$(selector)` also searches through this.
    find(this: Cheerio<AnyNode>, selector: Parameters<typeof find>[0]) {
      const scope = this[0];
      const isQuery = typeof selector === "string" && this.length === 1 && scope && hasChildren(scope);
      return find.call(this, isQuery ? watched({ reading: "elements", selector }, scope).selector : selector);
    },
    // cheerio would write a link's query in UTF-8, whatever the page's encoding.
    prop(this: Cheerio<AnyNode>, ...call: unknown[]): unknown {
      const value: unknown = Reflect.apply(prop, this, call);
      const [name] = call;
      const written = typeof value === "string" && (name === "href" || name === "src") ? this.attr(name) : undefined;
      if (written === undefined || written === value) return value;
      return (this.options as Partial<PageOptions>).urls?.absolute(written) ?? value;
    },
    // Every derived selection is made here. cheerio's own version would give it the shared root, not its page's.
    _make(this: Cheerio<AnyNode>, selector: Call[0], context: Call[1]) {
      return Object.assign(base(selector, context, this._root ?? undefined, this.options), { prevObject: this });
    },
  });
  return base;
}
