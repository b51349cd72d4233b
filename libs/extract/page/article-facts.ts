import type { Element } from "domhandler";
import { decodeHTMLStrict } from "entities";
import { CreelError } from "../../util/errors.ts";
import type { Claims } from "../content/main-content.ts";
import { dateIn } from "./date.ts";
import type { PageDocument } from "./document.ts";
import { readJsonLd } from "./json-ld.ts";
import { textOf } from "./text.ts";
import { findElements } from "./tree.ts";

/** What a page says about itself. */
interface ArticleFacts {
  /** Its titles are in order, the most specific first. */
  claims: Claims;
  author: string | null;
  date: string | null;
  language: string | null;
}

type Thing = Record<string, unknown>;

const AUTHOR_NAMES = ["author", "article:author", "dc.creator", "dcterms.creator", "citation_author", "byl"];
const DATE_NAMES = [
  "article:published_time",
  "datepublished",
  "dc.date",
  "dcterms.date",
  "citation_date",
  "pubdate",
  "date",
];
const MAX_AUTHOR_LENGTH = 150;
/** The first few elements of a kind are the article's own, if any are. */
const MAX_CANDIDATES = 5;

export function readArticleFacts(document: PageDocument): ArticleFacts {
  const { root } = document;
  const find = (test: (element: Element) => boolean) => findElements(root, test, MAX_CANDIDATES);
  const metas = findElements(root, ({ name }) => name === "meta").map(({ attribs }) => attribs);
  const meta = (wanted: string) =>
    metas.find(({ name, property, itemprop }) =>
      [name, property, itemprop].some((key) => key?.toLowerCase() === wanted),
    )?.content;
  const things = readJsonLd(root).flatMap((thing) => [thing, thing["@graph"]].flat().filter(isThing));
  const article = things.find((thing) => /Article|Posting|Report/.test(JSON.stringify(thing["@type"] ?? "")));

  const [title] = findElements(root, ({ name, parent }) => name === "title" && !isIn(parent, "svg"), 1);
  const titles = tidy([article?.headline, meta("og:title"), meta("twitter:title"), title && textOf(title, true)]);
  const authors = tidy([
    namesOf(article?.author, things),
    ...AUTHOR_NAMES.map(meta),
    ...find(isByline).map(bylineText),
  ]);
  const [html] = findElements(root, () => true, 1);
  const language = document.languageOf(html ?? root) || meta("og:locale");
  const dated = [...find(isPublicationDate), ...find(({ name }) => name === "time").slice(0, 1)];
  const dates = [...tidy([article?.datePublished, ...DATE_NAMES.map(meta)]), ...dated];
  return {
    claims: { titles, isArticle: article !== undefined || meta("og:type") === "article" },
    author: authors.map((name) => name.replace(/^by:? /i, "")).find(isName) ?? null,
    date: dates.map((source) => certainDate(source, document)).find(Boolean) ?? null,
    language: language?.trim().replaceAll("_", "-") || null,
  };
}

function isThing(value: unknown): value is Thing {
  return typeof value === "object" && value !== null;
}

function isIn(parent: Element["parent"], name: string): boolean {
  return parent !== null && "name" in parent && parent.name === name;
}

/** Templates often escape JSON-LD and meta tags once too often. */
function tidy(values: unknown[]): string[] {
  const texts = values.filter((value) => typeof value === "string");
  return texts.map((text) => decodeHTMLStrict(text).replace(/\s+/g, " ").trim()).filter(Boolean);
}

/** An author in JSON-LD is a name, a person, or a reference to a person elsewhere in the graph. */
function namesOf(authors: unknown, things: Thing[]): string {
  const byId = new Map(things.map((thing) => [thing["@id"], thing]));
  const nameOf = (author: unknown) => (isThing(author) ? (author.name ?? byId.get(author["@id"] ?? "")?.name) : author);
  return tidy([authors].flat().slice(0, 20).map(nameOf)).join(", ");
}

function isByline({ name, attribs }: Element): boolean {
  if (name === "meta" || name === "link") return false;
  return (
    attribs.rel === "author" ||
    attribs.itemprop === "author" ||
    /(?:^|\s)(?:byline|author(?:-name)?)(?:\s|$)/.test(attribs.class ?? "")
  );
}

function bylineText(byline: Element): string {
  const [name] = findElements(byline, (inner) => inner.attribs.itemprop === "name" || isByline(inner), 1);
  return name?.attribs.content ?? textOf(name ?? byline, true, "|").match(/[^|·• ][^|·•]*/)?.[0] ?? "";
}

function isName(text: string): boolean {
  return text.length <= MAX_AUTHOR_LENGTH && !/^(?:https?:)?\/\//.test(text);
}

function isPublicationDate({ attribs }: Element): boolean {
  return (
    attribs.itemprop === "datePublished" ||
    /(?:^|\s)(?:published|(?:entry|post)-date)(?:\s|$)/.test(attribs.class ?? "")
  );
}

/** A date that is in doubt costs only itself, not the article. */
function certainDate(source: string | Element, document: PageDocument): string | null {
  try {
    return dateIn(source, document, {});
  } catch (error) {
    if (error instanceof CreelError) return null;
    throw error;
  }
}
