import { Document, type ParentNode } from "domhandler";
import { CreelError } from "../../util/errors.ts";
import { quote } from "../../util/text/quote.ts";
import type { Keeping } from "../content/addresses.ts";
import type { Anchor } from "../content/anchors.ts";
import { mainContentOf } from "../content/main-content.ts";
import { outlineOf } from "../content/outline.ts";
import { render } from "../content/render.ts";
import { fromData, fromPlainText } from "../content/text-formats.ts";
import type { UnreadPage } from "../documents/document.ts";
import { type DocumentKind, documentKindOf, readDocument } from "../documents/read-document.ts";
import { readArticleFacts } from "./article-facts.ts";
import type { PageDocument } from "./document.ts";
import { parseHtml } from "./parse-html.ts";
import { textOf } from "./text.ts";
import { findElements } from "./tree.ts";

/** The main content of a response. What the response does not say is null. */
export interface Article {
  /** `page` is the whole of an HTML page that has no article; `text` is any other text, passed through. */
  kind: "article" | "page" | DocumentKind | "text";
  title: string | null;
  /** Plain text, with a blank line between paragraphs. An article's headline and captions are left out. */
  text: string;
  /** CommonMark with GitHub's tables. */
  markdown: string;
  /** Several are joined with commas. */
  author: string | null;
  /** When it was published, in the ISO form that `date()` gives. */
  date: string | null;
  /** The declared language tag. */
  language: string | null;
  /** Where each page of a PDF, or each heading that has an id, begins in `markdown`. Chunks link there. */
  anchors?: Anchor[];
  /** Only where pages of a file could not be read, so that their text is missing. */
  unreadPages?: UnreadPage[];
}

export interface ArticleOptions extends Keeping {
  /** Gives the whole of the elements that match, in place of what would be found. */
  selector?: string | undefined;
}

/** A copy of more would not fit beside the tree in a handler's memory. */
const MAX_FORMATTED_ELEMENTS = 400_000;
const CONTROL_CHARACTERS = /[^\P{Cc}\t\n\v\f\r]/gu;

export async function readArticle(
  url: string,
  bytes: Buffer,
  document: PageDocument,
  { selector, ...keeping }: ArticleOptions,
): Promise<Article> {
  const kind = documentKindOf(bytes);
  if (kind) {
    if (selector !== undefined) throw new CreelError(`${url} is not HTML or XML, so it has no elements to select.`);
    return { kind, ...(await readDocument(kind, bytes, url, keeping)) };
  }
  const { essence, syntax } = document.contentType;
  if (isBinary(document.start)) {
    throw new CreelError(
      `${url} has no text to read: it is binary data, served as ${quote(essence)}, and not a PDF, an Office file or an image.`,
    );
  }
  if (selector !== undefined) return fromSelection(document, selector, keeping);
  const { text } = document.decoded;
  const isMislabelled = syntax === "other" && !essence.startsWith("text/") && /^\s*<(?:!doctype )?html/i.test(text);
  if (syntax === "html" || syntax === "xhtml" || isMislabelled) return fromHtml(document, keeping);

  const facts = { title: null, author: null, date: null, language: null };
  const isMarkdown = /markdown$/.test(essence) || /\.(?:md|markdown)$/i.test(URL.parse(url)?.pathname ?? "");
  if (isMarkdown) return { kind: "text", ...facts, ...(await fromMarkdown(text, url, keeping)) };
  const format = /(?:json|xml|csv|yaml|css|javascript)$/.exec(essence)?.[0];
  return { kind: "text", ...facts, ...(format ? fromData(text, format) : fromPlainText(text)) };
}

function isBinary(start: string): boolean {
  return (start.match(CONTROL_CHARACTERS)?.length ?? 0) > 0.03 * start.length;
}

function fromHtml(document: PageDocument, keeping: Keeping): Article {
  const { claims, ...facts } = readArticleFacts(document);
  if (findElements(document.root, () => true, MAX_FORMATTED_ELEMENTS).length === MAX_FORMATTED_ELEMENTS) {
    return { kind: "page", title: claims.titles[0] ?? null, ...fromPlainText(textOf(document.root, true)), ...facts };
  }
  const { body, headline, isArticle } = mainContentOf(document.root, claims);
  return {
    kind: isArticle ? "article" : "page",
    title: headline ?? claims.titles[0] ?? null,
    ...render(body, (href) => document.urls.absolute(href), keeping),
    ...facts,
  };
}

function fromSelection(document: PageDocument, selector: string, keeping: Keeping): Article {
  const matches = new Set<ParentNode>(document.select(selector, document.root));
  if (matches.size === 0) throw new CreelError(`Nothing matches the selector ${quote(selector)}.`);
  const isInMatch = ({ parent }: ParentNode): boolean => parent !== null && (matches.has(parent) || isInMatch(parent));
  const parts = [...matches]
    .filter((element) => !isInMatch(element))
    .map((element) => outlineOf(new Document([element])));
  const content = render(parts, (href) => document.urls.absolute(href), keeping);
  const { claims, ...facts } = readArticleFacts(document);
  return { kind: "page", title: claims.titles[0] ?? null, ...content, ...facts };
}

async function fromMarkdown(
  markdown: string,
  url: string,
  keeping: Keeping,
): Promise<Pick<Article, "title" | "text" | "markdown">> {
  const { default: MarkdownIt } = await import("markdown-it");
  const { root } = parseHtml(new MarkdownIt({ html: true }).render(markdown));
  const [heading] = findElements(root, ({ name }) => name === "h1", 1);
  const written = render(outlineOf(root), (href) => URL.parse(href, url)?.href ?? null, keeping);
  const isWhole = keeping.links !== false && keeping.images !== false;
  return {
    title: heading ? textOf(heading, true) : null,
    text: written.text,
    markdown: isWhole ? markdown : written.markdown,
  };
}
