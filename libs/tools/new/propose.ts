/** Decides what sort of source a page calls for. */
import type { Page } from "../../extract/page/page.ts";
import { mediaTypeOf } from "../../model/media-type.ts";
import { bareHost } from "../../model/scope.ts";
import { parseRobots } from "../../net/robots/robots.ts";
import { findList, findNextLink, type List } from "./blocks.ts";
import { literal } from "./code.ts";
import { detailReader, isAboutOneThing } from "./details.ts";
import { planForJson } from "./json-api.ts";
import type { Plan, Reader } from "./plan.ts";
import { ARTICLE_READER, isDataTable, listReader, priceIn, STRUCK_OUT } from "./readers.ts";

/** Two show what is a page's own and what belongs to the site. */
const DETAILS_SAMPLED = 2;
const FEED_LINKS = 'link[rel~=alternate]:is([type*=rss], [type*=atom], [type*="feed+json"])';
const NEEDS_A_BROWSER = 'scripts and no text: add engine: "browser", or start again from the JSON that they load';

/** Fetches a page, and gives nothing where it cannot be had. */
export type Look = (url: string) => Promise<Page | undefined>;

function isHtml(page: Page): boolean {
  return /html|^$/.test(mediaTypeOf(page.headers));
}

function isOnSiteOf(page: Page, url: string): boolean {
  const [own, other] = [new URL(page.url), new URL(url)];
  return bareHost(own) === bareHost(other) && own.port === other.port;
}

function succeeds<Result>(read: () => Result | Promise<Result>): Promise<Result | undefined> {
  return Promise.resolve()
    .then(read)
    .catch(() => undefined);
}

/** The folder that holds a page and those like it. `/product/kettle/` is a page in `/product/`. */
function folderOf(url: string): string {
  return new URL(new URL(url).pathname.endsWith("/") ? ".." : ".", url).href;
}

function withoutStruckOut(page: Page): Page {
  page.$(STRUCK_OUT).remove();
  return page;
}

async function sampleOf(urls: string[], look: Look): Promise<Page[]> {
  const pages: Page[] = [];
  for (const url of urls.slice(0, DETAILS_SAMPLED)) {
    const page = await look(url);
    if (page && isHtml(page)) pages.push(withoutStruckOut(page));
  }
  return pages;
}

async function hasSitemap(page: Page, look: Look): Promise<boolean> {
  const robots = await look(new URL("/robots.txt", page.url).href);
  return robots !== undefined && parseRobots(robots.bytes, "").sitemaps.length > 0;
}

function onePagePlan(start: string[], reader: Reader, findings: string[], more: string[] = []): Plan {
  return {
    start,
    reader,
    handlers: { parse: [...reader.statements, ...more] },
    findings: [...findings, `for each page, ${reader.summary}`],
  };
}

export function blankPlan(): Plan {
  const statements = ['emit("page", { url: page.url, title: page.text("title") });'];
  const reader = { kind: "page", declaration: ['key: "url",'], statements, summary: "" };
  const parse = [
    ...statements,
    '// follow(page.links("a[rel=next]")), with `follow` beside `emit` above, asks for more pages.',
  ];
  return { start: ['"https://example.com/",'], reader, handlers: { parse }, findings: [] };
}

async function planForListing(page: Page, start: string, look: Look): Promise<Plan | undefined> {
  const feed = await succeeds(() => page.feed());
  const sitemap = feed ? undefined : await succeeds(() => page.sitemap());
  const urls = (feed ?? sitemap?.entries)?.map(({ url }) => url) ?? [];
  if (urls.length === 0) return undefined;
  const listing = feed ? "feed" : "sitemap";
  // A sitemap tends to begin with the home page and its like.
  const typical = sitemap?.kind === "urls" ? urls.slice(urls.length / 2).filter((url) => isOnSiteOf(page, url)) : [];
  const samples = await sampleOf(typical, look);
  const reader = samples.length > 0 ? await detailReader(samples, true) : ARTICLE_READER;
  const plan = onePagePlan([`${listing}(${literal(start)}),`], reader, [`a ${listing} of ${urls.length} entries`]);
  if (urls.every((url) => isOnSiteOf(page, url))) return plan;
  return { ...plan, settings: [`// The ${listing} lists pages on other hosts.`, 'scope: { domains: ["*"] },'] };
}

async function planForList(page: Page, list: List, start: string, look: Look): Promise<Plan> {
  const next = findNextLink(page);
  const onward = next ? [`follow(page.links(${literal(next)}));`] : [];
  const findings = [
    `${list.count} repeated blocks, at ${list.selector}`,
    next ? `a link to the next page, at ${next}` : "no link to a next page",
  ];
  const { link } = list;
  const urls = link?.values.map(String) ?? [];
  const details = urls.every((url) => isOnSiteOf(page, url)) ? await sampleOf(urls, look) : [];
  const reader = details.length > 0 ? await detailReader(details, false) : undefined;
  // Prices and tables are worth more than the Markdown of the pages that they lead to.
  if (!reader || (reader === ARTICLE_READER && (priceIn(list.fields) || isDataTable(page, list)))) {
    const blocks = listReader(page, list);
    const handlers = { parse: [...blocks.statements, ...onward] };
    return {
      start: [`${literal(start)},`],
      reader: blocks,
      handlers,
      findings: [...findings, `for each block, ${blocks.summary}`],
    };
  }

  const starts = [`${literal(start)},`];
  const { origin, pathname } = new URL(page.url);
  const folder = folderOf(urls[0] ?? start);
  // A home page shows a few of what the sitemap has in full.
  const isSelection =
    !next && pathname === "/" && folder !== `${origin}/` && urls.every((url) => url.startsWith(folder));
  if (isSelection && (await hasSitemap(page, look))) {
    starts.push(`sitemap(${literal(origin)}, { handler: "detail", include: ${literal(`${folder}*`)} }),`);
    findings.push(`a sitemap, for the other pages under ${folder}`);
  }
  const links = `page.all(${literal(list.selector)}).map((item) => item.links(${link?.selector ? literal(link.selector) : ""})[0])`;
  return {
    start: starts,
    reader,
    handlers: { parse: [`follow(${links}, { handler: "detail" });`, ...onward], detail: reader.statements },
    findings: [...findings, `a page for each block, with ${reader.summary}`],
  };
}

/** For one page among many like it, which a sitemap, a feed or links lead to. */
async function planForSite(page: Page, start: string, look: Look): Promise<Plan> {
  const reader = await detailReader([page], true);
  const first = `${literal(start)},`;
  const feed = page.links(FEED_LINKS).find((url) => isOnSiteOf(page, url) && !/comments/.test(url));
  if (feed && reader === ARTICLE_READER)
    return onePagePlan([first, `feed(${literal(feed)}),`], reader, [`a feed, at ${feed}`]);
  const own = new URL(".", page.url).href;
  const isFolder = page.links().some((url) => url.startsWith(own) && !/^(\?|$)/.test(url.slice(own.length)));
  const folder = isFolder ? own : folderOf(page.url);
  const settings = [`scope: { include: ${literal(`${folder}*`)} },`];
  const plan = (await hasSitemap(page, look))
    ? onePagePlan([first, `sitemap(${literal(new URL(folder).origin)}),`], reader, [
        `a sitemap, for the pages under ${folder}`,
      ])
    : onePagePlan(
        [first],
        reader,
        [`no list and no sitemap, so links are followed under ${folder}`],
        ['follow(page.links("a[href]:not([rel~=nofollow])"));'],
      );
  return { ...plan, settings };
}

/** `start` is the URL that the source will start from, and `page` what it gave. */
export async function propose(page: Page, start: string, look: Look): Promise<Plan> {
  const isMarkup =
    isHtml(page) &&
    /^\s*<(?!\?xml[^>]*>\s*<(rss|feed|urlset|sitemapindex)|rss|feed|urlset|sitemapindex)/.test(page.body);
  if (!isMarkup) {
    const listing = await planForListing(page, start, look);
    if (listing) return listing;
    if ((await succeeds(() => page.json())) !== undefined) return planForJson(page, start);
    // Throws where there is no text to read, which is better said now than by the first run.
    await page.article();
    if (!isHtml(page)) return onePagePlan([`${literal(start)},`], ARTICLE_READER, ["a single document"]);
  }
  const list = findList(withoutStruckOut(page));
  if (list && !(await isAboutOneThing(page, list))) return planForList(page, list, start, look);
  const plan = await planForSite(page, start, look);
  const isShell = page.all("script:not([type*=json])").length > 0 && !page.text("body");
  return isShell ? { ...plan, findings: [...plan.findings, NEEDS_A_BROWSER] } : plan;
}
