import type { BlockContent, Heading, ListItem, PhrasingContent, TableRow } from "mdast";
import { Addresses } from "./addresses.ts";
import { lineNodes, lineText, paragraphOf, type Span, type Style } from "./inline.ts";
import { markdownOf } from "./markdown.ts";
import { type Box, boxesIn, isBlock, isBox, isHeading, type Part, textIn } from "./outline.ts";
import { gridOf, isDataTable } from "./tables.ts";

/** The same content in two forms. */
export interface Rendering {
  text: string;
  markdown: string;
}

/** Content as plain text, and as nodes of Markdown's syntax tree. */
interface Content<Node = BlockContent> {
  text: string;
  nodes: Node[];
}

/** Each level indents every line under it. Deeper lists and quotations are written at this level. */
const MAX_NESTING = 10;
const LANGUAGE_CLASS = /(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?)([\w+#.-]{1,30})/;

const STYLES = new Map<string, Style>([
  ...["b", "strong"].map((name): [string, Style] => [name, { isStrong: true }]),
  ...["i", "em"].map((name): [string, Style] => [name, { isEmphasised: true }]),
  ...["code", "kbd", "samp", "tt"].map((name): [string, Style] => [name, { isCode: true }]),
]);

/** Writes a box as plain text and as CommonMark with GitHub's tables. */
export function render(box: Box, resolve: (href: string) => string | null): Rendering {
  const { text, nodes } = joined(new Flow(new Addresses(resolve), 0).read([box], {}));
  return { text, markdown: markdownOf(nodes) };
}

export function joinRenderings(parts: Rendering[]): Rendering {
  return { text: joinTexts(parts.map(({ text }) => text)), markdown: joinTexts(parts.map(({ markdown }) => markdown)) };
}

function joinTexts(texts: string[], separator = "\n\n"): string {
  return texts.filter(Boolean).join(separator);
}

function joined<Node>(parts: Content<Node>[], separator?: string): Content<Node> {
  const texts = parts.map(({ text }) => text);
  return { text: joinTexts(texts, separator), nodes: parts.flatMap(({ nodes }) => nodes) };
}

/** Gathers the blocks of one container: the page, a list's item or a quotation. */
class Flow {
  readonly #addresses: Addresses;
  /** How deep the container is. A heading or a table's cell, which can hold one line only, is at `"line"`. */
  readonly #nesting: number | "line";
  readonly #blocks: Content[] = [];
  /** The open paragraph: its finished lines, and its last one. */
  #lines: Content<PhrasingContent>[] = [];
  #spans: Span[] = [];

  constructor(addresses: Addresses, nesting: number | "line") {
    this.#addresses = addresses;
    this.#nesting = nesting;
  }

  read(parts: Part[], style: Style): Content[] {
    for (const part of parts) this.#add(part, style);
    this.#endParagraph();
    return this.#blocks;
  }

  #add(part: Part, outer: Style): void {
    if (!isBox(part)) {
      const isAffordable = !outer.href || this.#addresses.spend(outer.href);
      this.#spans.push({ text: part.text, style: isAffordable ? outer : { ...outer, href: undefined } });
      return;
    }
    const style = this.#styleIn(part, outer);
    if (part.name === "br") this.#endLine();
    else if (part.name === "img") this.#addImage(part, style);
    else if (part.name === "sup" && this.#wouldJoinNumber(part)) this.#add({ text: raised(textIn(part)) }, style);
    else if (!isBlock(part)) for (const child of part.children) this.#add(child, style);
    else {
      this.#endParagraph();
      const block = this.#nesting === "line" ? null : this.#structure(part, style, this.#nesting);
      if (!block) for (const child of part.children) this.#add(child, style);
      else if (block.nodes.length > 0) this.#blocks.push(block);
      this.#endParagraph();
    }
  }

  /** Written as they are, the digits of `10<sup>6</sup>` would make another number. */
  #wouldJoinNumber(superscript: Box): boolean {
    return /\d/.test(this.#spans.at(-1)?.text.at(-1) ?? "") && /^[-−+]?\d+$/.test(textIn(superscript));
  }

  #styleIn(box: Box, outer: Style): Style {
    const style = { ...outer, ...STYLES.get(box.name) };
    if (box.name === "a") style.href = this.#addresses.ofLink(box);
    if (box.name === "pre") style.isCode = true;
    if (box.isDisplay) style.isDisplay = true;
    return style;
  }

  #addImage(image: Box, style: Style): void {
    const imageUrl = this.#addresses.ofImage(image);
    if (imageUrl && (!style.href || this.#addresses.spend(style.href))) {
      this.#spans.push({ text: image.attribs.alt ?? "", style, imageUrl });
    }
  }

  /** A block for which Markdown has a form of its own, or null for one that is just paragraphs. */
  #structure(box: Box, style: Style, nesting: number): Content | null {
    if (isHeading(box)) {
      const { text, nodes: children } = this.#line(box, style);
      const depth = Number(box.name[1]) as Heading["depth"];
      return { text, nodes: children.length > 0 ? [{ type: "heading", depth, children }] : [] };
    }
    if (box.name === "pre") return preformatted(box);
    if (box.name === "hr") return { text: "", nodes: [{ type: "thematicBreak" }] };
    if (box.name === "table") return isDataTable(box) ? this.#table(box, style) : null;
    if (nesting >= MAX_NESTING) return null;
    if (box.name === "ul" || box.name === "ol") return this.#list(box, style, nesting + 1);
    if (box.name !== "blockquote") return null;
    const { text, nodes: children } = joined(new Flow(this.#addresses, nesting + 1).read(box.children, style));
    return { text, nodes: children.length > 0 ? [{ type: "blockquote", children }] : [] };
  }

  #line(box: Box, style: Style): Content<PhrasingContent> {
    const flow = new Flow(this.#addresses, "line");
    for (const child of box.children) flow.#add(child, style);
    return { text: lineText(flow.#spans), nodes: lineNodes(flow.#spans) };
  }

  #list(list: Box, style: Style, nesting: number): Content {
    // What stands between items, as a nested list often does, belongs to the item before it.
    const items: Part[][] = [];
    for (const child of list.children) {
      if (items.length === 0 || (isBox(child) && child.name === "li")) items.push([]);
      items.at(-1)?.push(child);
    }
    const start = Number(/^\d{1,8}$/.exec(list.attribs.start ?? "")?.[0] ?? 1);
    const written = items
      .map((parts) => new Flow(this.#addresses, nesting).read(parts, style))
      .filter((blocks) => blocks.length > 0)
      .map((blocks): Content<ListItem> => {
        const second = blocks[1]?.nodes[0];
        const isTight = blocks.length === 2 && second?.type === "list" && (!second.ordered || second.start === 1);
        const { text, nodes: children } = joined(blocks, isTight ? "\n" : "\n\n");
        return { text, nodes: [{ type: "listItem", spread: !isTight, children }] };
      });
    const { text, nodes: children } = joined(written, "\n");
    const ordered = list.name === "ol";
    return { text, nodes: children.length > 0 ? [{ type: "list", ordered, start, spread: false, children }] : [] };
  }

  #table(table: Box, style: Style): Content | null {
    const grid = gridOf(table);
    if (!grid) return null;
    const rows = grid.map((slots): Content<TableRow> => {
      const cells = slots.map((cell) => (cell ? this.#line(cell, style) : { text: "", nodes: [] }));
      const text = cells.map((cell) => cell.text).join("\t");
      const children = cells.map(({ nodes }) => ({ type: "tableCell" as const, children: nodes }));
      return { text: text.trimEnd(), nodes: [{ type: "tableRow", children }] };
    });
    const { text, nodes: children } = joined(rows, "\n");
    const captions = table.children.filter((child) => isBox(child) && child.name === "caption");
    const above = new Flow(this.#addresses, MAX_NESTING).read(captions, style);
    return joined([...above, { text, nodes: [{ type: "table", children }] }]);
  }

  #endLine(): void {
    // An empty line, as between two `<br>`, ends the paragraph.
    if (!this.#takeLine()) this.#endParagraph();
  }

  #takeLine(): boolean {
    if (this.#nesting === "line") this.#spans.push({ text: " ", style: {} });
    if (this.#nesting === "line" || this.#spans.length === 0) return false;
    const line = { text: lineText(this.#spans), nodes: lineNodes(this.#spans) };
    this.#spans = [];
    if (line.nodes.length > 0) this.#lines.push(line);
    return line.nodes.length > 0;
  }

  #endParagraph(): void {
    this.#takeLine();
    if (this.#lines.length === 0) return;
    const { text } = joined(this.#lines, "\n");
    this.#blocks.push({ text, nodes: [paragraphOf(this.#lines.map((line) => line.nodes))] });
    this.#lines = [];
  }
}

function raised(number: string): string {
  return number
    .replace(/[-−]/, "⁻")
    .replace("+", "⁺")
    .replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹".charAt(Number(digit)));
}

function preformatted(pre: Box): Content {
  const code = codeIn(pre).replace(/\r\n?/g, "\n").replace(/^\n+/, "").trimEnd();
  const named = [...boxesIn(pre, ({ name }) => name === "code"), pre, pre.parent, pre.parent?.parent];
  const languages = named.map((box) => {
    const written = box?.attribs["data-language"] ?? box?.attribs["data-lang"];
    return LANGUAGE_CLASS.exec(written ? `lang-${written}` : (box?.attribs.class ?? ""))?.[1];
  });
  return { text: code, nodes: code ? [{ type: "code", lang: languages.find(Boolean), value: code }] : [] };
}

/** Highlighters put each line in a block of its own, or end it with a `<br>`. */
function codeIn(part: Part): string {
  if (!isBox(part)) return part.text;
  if (part.name === "br") return "\n";
  const code = part.children.map(codeIn).join("");
  return isBlock(part) && !code.endsWith("\n") ? `${code}\n` : code;
}
