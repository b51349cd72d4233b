import {
  type Article,
  type ArticleOptions,
  type Context,
  defineSource,
  type Page,
  type RequestOptions,
  z,
} from "creel";
import { UrlFilter } from "../model/patterns.ts";
import { pageRecord, readArticle } from "./shared/article.ts";
import { DOCUMENT_PATH, DOCUMENT_TYPES } from "./shared/document-types.ts";
import { engine, httpUrl, urlGlob } from "./shared/params.ts";
import { holdsSample, sampleOf } from "./shared/text-sample.ts";

const LINKS = ":is(a, area)[href]:not([rel~=nofollow i])";
const EMBEDDED = ":is(frame, iframe)[src], embed:is([type*=pdf i], [src*='.pdf' i])";
const OBJECTS = "object[data]:is([type*=pdf i], [type*=html i], [data*='.pdf' i], [data*='.htm' i])";
const MAX_CANONICAL_CHAIN = 5;

const params = z.object({
  url: httpUrl.describe("Where to start. Only pages under its folder are read"),
  engine,
  robotsTags: z.stringbool().default(true).describe("Obey noindex and nofollow"),
  include: urlGlob.describe("Only pages whose URL matches this glob"),
  exclude: urlGlob.describe("No pages whose URL matches this glob"),
  selector: z
    .string()
    .trim()
    .min(1)
    .optional()
    .describe("Of each HTML page, only the elements that match this CSS selector"),
  links: z.stringbool().default(true).describe("Keep links in the Markdown"),
  images: z.stringbool().default(true).describe("Keep images in the Markdown"),
});

type SiteContext = Context<Record<string, unknown>, z.output<typeof params>>;

/** The pages whose canonical URLs led to a request, in order, and a sample of the last one's text. */
interface Copies {
  urls: string[];
  sample: number[];
}

function folderOf(url: string): string {
  return new URL(".", url).pathname;
}

/** A redirect moves the folder, as from /docs to /docs/, unless it only leads to a page within the one that was named. */
function folderToCrawl(asked: string, landed: string): string {
  const { pathname } = new URL(asked);
  return pathname.endsWith("/") && folderOf(landed).startsWith(pathname) ? pathname : folderOf(landed);
}

/** ASP.NET may put a session id before any folder. */
function isWithin(folder: string, url: string): boolean {
  const path = URL.parse(url)?.pathname ?? "";
  return path.startsWith(folder) || path.replace(/\/\([^/]+\)(?=\/)/, "").startsWith(folder);
}

function globTest({ params: { include, exclude } }: SiteContext): (url: string) => boolean {
  const patterns = (glob: string | undefined) => (glob ? [{ glob }] : []);
  const { includes, excludes } = new UrlFilter({ include: patterns(include), exclude: patterns(exclude) });
  return (url) => includes(url) && !excludes(url);
}

function requestOptions(url: string, engine: RequestOptions["engine"]): Pick<RequestOptions, "accept" | "engine"> {
  // A browser would only download a document.
  return { accept: DOCUMENT_TYPES, ...(!DOCUMENT_PATH.test(new URL(url).pathname) && { engine }) };
}

function says(page: Page, directive: "noindex" | "nofollow", { params }: SiteContext): boolean {
  return params.robotsTags && page.robots().includes(directive);
}

function isHtml({ headers, bytes }: Page): boolean {
  return /html/i.test(headers["content-type"] ?? "html") && !/^(?:%PDF-|PK)/.test(bytes.toString("latin1", 0, 5));
}

function linksOf(page: Page, context: SiteContext): string[] {
  if (!isHtml(page) || says(page, "nofollow", context)) return [];
  const objects = page.all(OBJECTS).flatMap((object) => page.resolve(object.attr("data") ?? "") ?? []);
  return [...page.links(context.params.robotsTags ? LINKS : undefined), ...page.links(EMBEDDED), ...objects];
}

/** The other page of this crawl that a page says it is a copy of. Its scheme and a `www.` are often out of date. */
function originalOf(page: Page, folder: string): string | null {
  const [own, named] = [new URL(page.url), URL.parse(page.canonical() ?? "")];
  if (named?.host.replace(/^www\./, "") !== own.host.replace(/^www\./, "")) return null;
  const url = own.origin + named.pathname + named.search + named.hash;
  return url !== page.url && isWithin(folder, url) ? url : null;
}

/** Emits a page, or leaves that to its original, which is first checked: many sites name their home page on all. */
function emitOrDefer(page: Page, article: Article, context: SiteContext, folder: string, earlier: string[]): void {
  // The check takes requests, which a limit could cut.
  const original = context.isLimited || earlier.length >= MAX_CANONICAL_CHAIN ? null : originalOf(page, folder);
  if (original && globTest(context)(original)) {
    const copies: Copies = { urls: [...earlier, page.url], sample: sampleOf(article.text) };
    const handlers = { handler: "original", onError: "noOriginal" };
    context.follow(original, {
      ...requestOptions(original, context.params.engine),
      ...handlers,
      data: { folder, copies },
    });
  } else {
    context.emit("page", pageRecord(page, article));
  }
}

/** Reads a stored page once more, to give it its own record. */
function keep(url: string | undefined, { follow, params }: SiteContext): void {
  if (url) follow(url, { ...requestOptions(url, params.engine), handler: "kept" });
}

/** A file has no elements to select, and is read whole. */
function articleOptions(page: Page, { params: { selector, links, images } }: SiteContext): ArticleOptions {
  return { selector: isHtml(page) ? selector : undefined, links, images };
}

/** Why a page gives no record, as the report counts it. The start page and a redirect's end may be outside the globs. */
function reasonToSkip(page: Page, context: SiteContext): string | undefined {
  if (says(page, "noindex", context)) return "noindex";
  if (!globTest(context)(page.url)) return "excluded";
  const { selector } = articleOptions(page, context);
  return selector && page.all(selector).length === 0 ? "unmatched" : undefined;
}

async function indexable(page: Page, context: SiteContext): Promise<Article | null> {
  const reason = reasonToSkip(page, context);
  if (!reason) return readArticle(page, context, articleOptions(page, context));
  context.count(reason);
  return null;
}

export default defineSource({
  name: "site",
  description: "A whole site, or one folder of it, as Markdown",
  params,
  tunable: ["rate", "concurrency", "maxPages", "maxDepth", "encoding"],
  start: ({ url, engine }) => [{ url, ...requestOptions(url, engine) }],
  // Every page of a site may name the same original.
  limits: { maxDataVariants: 10_000_000 },
  records: { page: { key: "url" } },
  handlers: {
    async parse(page, context) {
      const { follow, count, data, params } = context;
      const folder: string = data.folder ?? folderToCrawl(params.url, page.url);
      if (!isWithin(folder, page.url)) return count("redirectedOutside");
      const links = linksOf(page, context).filter((link) => link !== params.url && isWithin(folder, link));
      for (const url of links.filter(globTest(context)))
        follow(url, { ...requestOptions(url, params.engine), data: { folder } });
      const article = await indexable(page, context);
      if (article) emitOrDefer(page, article, context, folder, []);
    },
    async original(page, context) {
      const { folder, copies }: { folder: string; copies: Copies } = context.data;
      const { urls, sample } = copies;
      // Of pages that name one another, the first by URL stands for all.
      if (urls.includes(page.url)) return keep(urls.slice(urls.indexOf(page.url)).sort()[0], context);
      const mayStand = isWithin(folder, page.url) && !reasonToSkip(page, context);
      const article = mayStand ? await page.article(articleOptions(page, context)).catch(() => null) : null;
      if (!article || !holdsSample(article.text, sample)) return keep(urls.at(-1), context);
      context.count("copies");
      emitOrDefer(page, article, context, folder, urls);
    },
    noOriginal: (_, context) => keep(context.data.copies.urls.at(-1), context),
    async kept(page, context) {
      const article = await indexable(page, context);
      if (article) context.emit("page", pageRecord(page, article));
    },
  },
});
