import type { CheerioAPI } from "cheerio";
import { type Document, type Element, isTag, type ParentNode } from "domhandler";
import { BASE_URL, SITE_ENCODING } from "../../model/steady-headers.ts";
import { type ContentType, parseContentType } from "../../util/text/content-type.ts";
import { type DecodedText, decodeAs, decodeText } from "../../util/text/decode.ts";
import { encodingNamed } from "../../util/text/encode.ts";
import { checkedEncodingOf } from "../../util/text/encoding.ts";
import { cheerioRoot } from "./cheerio-root.ts";
import { compose } from "./compose.ts";
import { parseHtml } from "./parse-html.ts";
import { parseXml } from "./parse-xml.ts";
import { select } from "./select.ts";
import { searchTree, type Tree } from "./tree.ts";
import { UrlResolver } from "./urls.ts";
import type { TreeView } from "./xpath-view.ts";

const MAX_MISSED_SELECTORS = 20;
const PDF_HEADER = "%PDF-";
const START_BYTES = 2048;
const BOM = Buffer.from("\ufeff");
const MAY_HAVE_BASE = /<base[\s/]/i;

/** What a page and its elements share. Each part is worked out when it is first needed, and once. */
export class PageDocument {
  readonly missedSelectors: string[] = [];
  readonly contentType: ContentType;
  /** What was read from it then depends on more than its bytes. */
  wasTimeRead = false;
  xpathView: TreeView | undefined;
  /** It comes from a browser, so its `#/routes` are pages. */
  isRendered = false;
  readonly #fetchedAt: Date;
  readonly #url: string;
  readonly #headers: Record<string, string>;
  readonly #bytes: Buffer;
  readonly #chosenEncoding: string | undefined;
  #encoding: string | undefined;
  #decoded: DecodedText | undefined;
  #tree: Tree | undefined;
  #urls: UrlResolver | undefined;
  #cheerio: CheerioAPI | undefined;
  #language: string | undefined;

  constructor(url: string, headers: Record<string, string>, bytes: Buffer, fetchedAt: Date, chosenEncoding?: string) {
    this.#url = url;
    this.#headers = headers;
    this.#bytes = bytes;
    this.#fetchedAt = fetchedAt;
    this.#chosenEncoding = chosenEncoding;
    this.contentType = parseContentType(headers["content-type"]);
  }

  get fetchedAt(): Date {
    this.wasTimeRead = true;
    return this.#fetchedAt;
  }

  /** Whether elements mean what they do in HTML. */
  get isHtml(): boolean {
    return this.contentType.syntax !== "xml";
  }

  /** A PDF may be sent as HTML, or with no type. */
  get isWebPage(): boolean {
    return (
      this.contentType.syntax.includes("html") && this.#bytes.toString("latin1", 0, PDF_HEADER.length) !== PDF_HEADER
    );
  }

  /** Whether the syntax is XML's, in which the case of names matters. */
  get xmlMode(): boolean {
    return this.contentType.syntax === "xml" || this.contentType.syntax === "xhtml";
  }

  get encoding(): string {
    this.#encoding ??= checkedEncodingOf(this.#bytes, this.#headers["content-type"], this.#chosenEncoding);
    return this.#encoding;
  }

  /** The encoding of its queries and forms. A rendered page is stored as UTF-8, whatever the site sent. */
  get siteEncoding(): string {
    return encodingNamed(this.#headers[SITE_ENCODING] ?? "") ?? this.encoding;
  }

  /** The first of the text, even where the body is none. */
  get start(): string {
    return decodeText(this.#bytes.subarray(0, START_BYTES), this.#headers["content-type"], this.#chosenEncoding).text;
  }

  get decoded(): DecodedText {
    this.#decoded ??= decodeAs(this.#bytes, this.encoding);
    return this.#decoded;
  }

  get root(): Document {
    return this.#built.root;
  }

  /** The text as UTF-8, which the body nearly always is already. */
  get #utf8(): Buffer {
    if (this.encoding !== "UTF-8") return Buffer.from(this.decoded.text);
    return BOM.equals(this.#bytes.subarray(0, BOM.length)) ? this.#bytes.subarray(BOM.length) : this.#bytes;
  }

  get #built(): Tree {
    this.#tree ??= this.xmlMode ? parseXml(this.decoded.text) : compose(parseHtml(this.#utf8));
    return this.#tree;
  }

  get urls(): UrlResolver {
    this.#urls ??= this.#resolverForBase();
    return this.#urls;
  }

  get $(): CheerioAPI {
    this.#built.elements = null;
    this.#cheerio ??= cheerioRoot(this.root, { xml: this.xmlMode, baseURI: this.urls.base, urls: this.urls });
    return this.#cheerio;
  }

  select(selector: string, scope: ParentNode, limit = Infinity): Element[] {
    const found = select(selector, scope, this.#built, limit);
    if (found.length === 0) this.noteMiss(selector);
    return found;
  }

  find(scope: ParentNode, test: (element: Element) => boolean, limit = Infinity): Element[] {
    return searchTree(this.#built, scope, test, limit);
  }

  /** What the page's meta tags had in them as it was served. Undefined unless a tree has shown where they are. */
  get metaMarkup(): string | undefined {
    return this.#tree?.metaMarkup?.();
  }

  /** Searches the bytes, which is far cheaper than building a tree to find nothing. */
  includes(text: string): boolean {
    return this.#utf8.includes(text);
  }

  noteMiss(selector: string): void {
    const missed = this.missedSelectors;
    if (missed.length < MAX_MISSED_SELECTORS && !missed.includes(selector)) missed.push(selector);
  }

  /** The language declared for a node, by HTML's rules; empty where there is none. */
  languageOf(node: ParentNode | null): string {
    if (node && isTag(node)) return node.attribs["xml:lang"] ?? node.attribs.lang ?? this.languageOf(node.parent);
    this.#language ??= this.#defaultLanguage();
    return this.#language;
  }

  #defaultLanguage(): string {
    const [pragma] = select("meta[http-equiv=content-language i]", this.root, this.#built, 1);
    return pragma?.attribs.content ?? this.#headers["content-language"] ?? "";
  }

  #resolverForBase(): UrlResolver {
    const url = URL.parse(this.#headers[BASE_URL] ?? "")?.href ?? this.#url;
    if (!this.isWebPage) return new UrlResolver(url, "UTF-8");
    const encoding = this.siteEncoding;
    const own = new UrlResolver(url, encoding, this.isRendered);
    // No tree is built for this alone.
    const mayHaveBase = this.#tree || MAY_HAVE_BASE.test(this.#utf8.toString("latin1"));
    const href = mayHaveBase ? this.find(this.root, isBase, 1)[0]?.attribs.href : undefined;
    const base = href === undefined ? null : own.absolute(href);
    return base === null || /^(?:data|javascript):/.test(base) ? own : new UrlResolver(base, encoding, this.isRendered);
  }
}

function isBase(element: Element): boolean {
  return element.name === "base" && "href" in element.attribs && (element.namespace?.endsWith("/xhtml") ?? true);
}
