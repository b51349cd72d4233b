/** Recognises a page that is about one thing, and chooses how to read pages like it. */
import { type Element, isTag } from "domhandler";
import type { Page } from "../../extract/page/page.ts";
import { findNextLink, type List } from "./blocks.ts";
import { literal } from "./code.ts";
import { contentElements, isTeaser, ownText, rootOf, wholeText } from "./elements.ts";
import { type Field, fieldsOf, named, varies } from "./fields.ts";
import { isFormerPrice, showsPrice } from "./guesses.ts";
import type { Reader } from "./plan.ts";
import { ARTICLE_READER, fieldReader, priceIn } from "./readers.ts";

const KIND_BY_TYPE = {
  Product: "product",
  ProductGroup: "product",
  Recipe: "recipe",
  Event: "event",
  JobPosting: "job",
  Book: "book",
  Movie: "movie",
  Course: "course",
  Dataset: "dataset",
  SoftwareApplication: "application",
};
/** A page with more text than this is better kept whole than picked apart. */
const ARTICLE_LENGTH = 1000;
const PRICES_SEEN = 10;
/** In a manual, a table is part of the text, and the next page is another chapter. */
const PART_OF_A_BOOK = "link[rel~=up], link[rel~=contents], a[accesskey=u i]";
const ON_SALE = 'form[action*=cart], form[action*=basket], form.cart, meta[property="og:type"][content^=product]';

function jsonLdTypes(page: Page): unknown[] {
  const items = page.jsonLd().flatMap((top) => top["@graph"] ?? top) as (Record<string, unknown> | null)[];
  return items.flatMap((item) => item?.["@type"]);
}

/** Where every page describes exactly one thing. */
function jsonLdReader(pages: Page[]): Reader | undefined {
  const types = pages.map(jsonLdTypes);
  const [type, kind] =
    Object.entries(KIND_BY_TYPE).find(([type]) =>
      types.every((own) => own.filter((one) => one === type).length === 1),
    ) ?? [];
  if (!type || !kind) return undefined;
  return {
    kind,
    declaration: ['key: "url",'],
    statements: [
      'const items = page.jsonLd().flatMap((top) => (top["@graph"] ?? top) as Record<string, unknown>[]);',
      `const found = items.find((item) => [item?.["@type"]].flat().includes("${type}"));`,
      `if (found) emit("${kind}", { ...found, url: page.url });`,
    ],
    summary: `its JSON-LD ${type}`,
  };
}

interface Subject {
  kind: string;
  element: Element;
  /** A selector that only such pages match. */
  mark: string;
}

/** The microdata item that holds the page's heading, or else the only one, unless the heading names something else. */
function microdataSubject(page: Page): Subject | undefined {
  const heading = page.text("h1");
  for (const [type, kind] of Object.entries(KIND_BY_TYPE)) {
    const selector = `[itemtype$='/${type}']`;
    const items = page.$<Element, string>(selector);
    const holder = items.has("h1").toArray().find(isTag);
    if (holder) return { kind, element: holder, mark: `${selector} h1` };
    const names = items.find("[itemprop=name]");
    const name = names.attr("content") ?? names.first().text().trim();
    if (items[0] && items.length === 1 && name && (heading ?? name).includes(name))
      return { kind, element: items[0], mark: selector };
  }
  return undefined;
}

function pageFields(pages: Page[]): Field[] {
  const [first] = pages;
  if (!first) return [];
  const content = contentElements(rootOf(first), isTeaser);
  const heading = content.find(({ name }) => name === "h1");
  const own =
    microdataSubject(first)?.element ?? (heading && first.$(heading).closest("article, main, [itemscope]")[0]);
  // Before the heading of a page that marks no part as its own come banners and the cart.
  const parts =
    own && isTag(own)
      ? [own, ...contentElements(own, isTeaser)]
      : content.slice(heading ? content.indexOf(heading) : 0);
  // One page cannot show which of its lesser headings are the same on all.
  const namesSection = ({ name, attribs }: Element) => heading && /^h[2-6]$/.test(name) && !attribs.itemprop;
  const candidates = parts.filter((part) => pages.length > 1 || !namesSection(part));
  const samples = pages.map((page) => ({ scope: page, root: rootOf(page) }));
  // What stays the same belongs to the site, unless it lies in the page's own part and has a name.
  const isOwn = (field: Field) => pages.length === 1 || varies(field) || (own && !/^(title|text)$/.test(field.name));
  return named(fieldsOf(samples, candidates).filter((field) => field.name !== "url" && isOwn(field)));
}

/** For pages that are each about one thing. With `amongOthers`, the handler will also be given pages of other sorts. */
export async function detailReader(pages: Page[], amongOthers: boolean): Promise<Reader> {
  const described = jsonLdReader(pages);
  if (described) return described;
  const fields = pageFields(pages);
  const price = priceIn(fields);
  const reader = (mark: string | undefined, kind?: string): Reader => {
    const within = amongOthers && mark ? `if (page.all(${literal(mark)}).length === 1)` : undefined;
    return fieldReader(fields, { scope: "page", key: "url", kind, within });
  };
  const [subject, ...others] = pages.map(microdataSubject);
  if (subject && others.every((other) => other?.kind === subject.kind)) return reader(subject.mark, subject.kind);

  const lengths = await Promise.all(pages.map(async (page) => (await page.article()).text.length));
  const isShort = lengths.every((length) => length < ARTICLE_LENGTH);
  const isOnSale = pages.every((page) => page.all(ON_SALE).length > 0);
  if (price && (!amongOthers || isShort || isOnSale))
    return reader((fields.find(({ attribute }) => attribute?.startsWith("data-")) ?? price).selector);
  const keptLength = fields.map(({ values, reading }) => (reading === "link" ? "" : values[0])).join("").length;
  const keepsTheText = isShort && fields.length >= 3 && keptLength >= (lengths[0] ?? 0) / 2;
  return keepsTheText && !amongOthers ? reader(undefined) : ARTICLE_READER;
}

/** One price between the heading and the list makes the page a product's, and the list that of related ones. */
function hasOwnPrice(page: Page, list: List): boolean {
  const content = contentElements(rootOf(page));
  const heading = content.findIndex(({ name }) => name === "h1");
  const between = heading < 0 ? [] : content.slice(heading, Math.max(0, content.indexOf(list.first)));
  const prices = between.filter((one) => /\d/.test(ownText(one)) && showsPrice(one));
  const current = prices.slice(0, PRICES_SEEN).filter((price) => !isFormerPrice(price));
  return new Set(current.map(wholeText)).size === 1 && !findNextLink(page);
}

/** Whether the list on a page is only an aside. */
export async function isAboutOneThing(page: Page, list: List): Promise<boolean> {
  if (jsonLdReader([page]) || microdataSubject(page) || page.links(PART_OF_A_BOOK).length > 0) return true;
  if (hasOwnPrice(page, list)) return true;
  const articles = jsonLdTypes(page).filter((type) => /Article$|^BlogPosting$/.test(String(type)));
  const saysSo = articles.length === 1 || page.attr('meta[property="og:type"]', "content") === "article";
  return saysSo && (await page.article()).kind === "article";
}
