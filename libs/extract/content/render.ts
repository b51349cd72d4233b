import type { BlockContent, Heading, ListItem, PhrasingContent, TableRow } from "mdast";
import { MAX_SCRIPT_LENGTH, type Script, scripted } from "../documents/scripts.ts";
import { Addresses, type Keeping } from "./addresses.ts";
import type { Anchor } from "./anchors.ts";
import { lineNodes, lineText, paragraphOf, type Span, type Style } from "./inline.ts";
import { markdownOf } from "./markdown.ts";
import { type Box, boxesIn, isBlock, isBox, isHeading, lineageOf, type Part, textIn } from "./outline.ts";
import { scriptOf, styleOf } from "./styles.ts";
import { captionsOf, gridOf, isDataTable } from "./tables.ts";

/** The same content in two forms. */
export interface Rendering {
  text: string;
  markdown: string;
  /** Where the headings begin, if the page has an id for any. */
  anchors?: Anchor[];
}

/** Content as plain text, and as nodes of Markdown's syntax tree. */
interface Content<Node = BlockContent> {
  text: string;
  nodes: Node[];
  /** Of a heading. */
  fragment?: string | undefined;
}

/** Each level indents every line under it. Deeper lists and quotations are written at this level. */
const MAX_NESTING = 10;
const LANGUAGE_CLASS = /(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?)([\w+#.-]{1,30})/;

/** Writes boxes as plain text and as CommonMark with GitHub's tables. */
export function render(boxes: Box | Box[], resolve: (href: string) => string | null, keeping: Keeping = {}): Rendering {
  const blocks = new Flow(new Addresses(resolve, keeping), 0).read([boxes].flat(), {});
  const { text, nodes } = joined(blocks);
  return blocks.some(({ fragment }) => fragment)
    ? { text, ...withAnchors(blocks) }
    : { text, markdown: markdownOf(nodes) };
}

/** A heading with no id, or with one that an earlier heading has, is reached by the heading above it. */
function withAnchors(blocks: Content[]): { markdown: string; anchors: Anchor[] } {
  const anchors: Anchor[] = [];
  const used = new Set<string>();
  const byDepth: string[] = [];
  let markdown = "";
  let written = 0;
  const writeUpTo = (end: number): void => {
    markdown += (markdown && "\n\n") + markdownOf(joined(blocks.slice(written, end)).nodes);
    written = end;
  };
  for (const [index, { nodes, fragment: own }] of blocks.entries()) {
    if (nodes[0]?.type !== "heading") continue;
    byDepth.length = nodes[0].depth;
    const fragment = own && !used.has(own) ? own : (byDepth.findLast(Boolean) ?? "");
    byDepth.push(fragment);
    used.add(fragment);
    if (fragment === (anchors.at(-1)?.fragment ?? "")) continue;
    writeUpTo(index);
    anchors.push({ offset: markdown ? markdown.length + 2 : 0, fragment });
  }
  writeUpTo(blocks.length);
  return { markdown, anchors };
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
    const script = scriptOf(part);
    if (part.name === "br") this.#endLine();
    else if (part.name === "img") this.#addImage(part, style);
    else if (part.name === "math") this.#addFormula(part, style);
    else if (script) this.#addScript(part, script, style);
    else if (!isBlock(part)) for (const child of part.children) this.#add(child, style);
    else {
      this.#endParagraph();
      const block = this.#nesting === "line" ? null : this.#structure(part, style, this.#nesting);
      if (!block) for (const child of part.children) this.#add(child, style);
      else if (block.nodes.length > 0) this.#blocks.push(block);
      this.#endParagraph();
    }
  }

  #addFormula(box: Box, style: Style): void {
    const isApart = box.attribs.display === "block" && this.#nesting !== "line";
    if (isApart) this.#endParagraph();
    this.#spans.push({ text: textIn(box), style, formula: isApart ? "block" : "inline" });
    if (isApart) this.#endParagraph();
  }

  /** Marks raised or lowered text, in which each link stays one. */
  #addScript(box: Box, script: Script, style: Style): void {
    const line = this.#spans;
    const start = line.length;
    const isTooLong = box.length > MAX_SCRIPT_LENGTH;
    if (isTooLong) line.push({ text: " ", style });
    for (const child of box.children) this.#add(child, style);
    if (isTooLong || line !== this.#spans) return;
    const spans = line.slice(start).filter(({ text, imageUrl }) => text.trim() && !imageUrl);
    const [first, last] = [spans[0], spans.at(-1)];
    const text = spans
      .map((span) => span.text)
      .join("")
      .trim();
    const marked = scripted(text, script);
    if (!first || !last || marked === text) return;
    const [, opening] = /^([\^_]\(?)/.exec(marked) ?? [];
    if (!opening) for (const span of spans) span.text = scripted(span.text, script);
    else if (first.formula || last.formula) {
      line.splice(start, 0, { text: `${opening[0]}(`, style });
      line.push({ text: ")", style });
    } else {
      first.text = opening + first.text.trimStart();
      if (opening.length > 1) last.text = `${last.text.trimEnd()})${/\s$/.test(last.text) ? " " : ""}`;
    }
  }

  #styleIn(box: Box, outer: Style): Style {
    const style = { ...outer, ...styleOf(box) };
    if (outer.struckBy) style.struckBy = outer.struckBy;
    if (box.name === "a") style.href = this.#addresses.ofLink(box);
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
      return { text, nodes: children.length > 0 ? [{ type: "heading", depth, children }] : [], fragment: box.fragment };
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
    const above = new Flow(this.#addresses, MAX_NESTING).read(captionsOf(table), style);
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

function preformatted(pre: Box): Content {
  const code = codeIn(pre).replace(/\r\n?/g, "\n").replace(/^\n+/, "").trimEnd();
  const wrappers = lineageOf(pre).filter((box, level) => level <= 2 || (level <= 6 && box.length === pre.length));
  const named = [...boxesIn(pre, ({ name }) => name === "code"), ...wrappers];
  const languages = named.map((box) => {
    const written = box.attribs["data-language"] ?? box.attribs["data-lang"];
    return LANGUAGE_CLASS.exec(written ? `lang-${written}` : (box.attribs.class ?? ""))?.[1];
  });
  return { text: code, nodes: code ? [{ type: "code", lang: languages.find(Boolean), value: code }] : [] };
}

/** Highlighters put each line in a block of its own, or end it with a `<br>`. */
function codeIn(part: Part): string {
  if (!isBox(part)) return part.text;
  if (part.name === "br") return "\n";
  if (part.name === "button") return "";
  const code = part.children.map(codeIn).join("");
  if (part.name === "sup" || part.name === "sub") return scripted(code, part.name === "sup" ? "raised" : "lowered");
  return isBlock(part) && !code.endsWith("\n") ? `${code}\n` : code;
}
