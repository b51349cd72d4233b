/** anydoc's model of a document, as the HTML elements that mean the same. Pages and files then share one writer. */
import type { Block, Inline, List, Document as Model, Table } from "@firecrawl/anydoc-wasm";
import { type ChildNode, Document, Element, Text } from "domhandler";
import { ROMAN_ONES } from "../scripts.ts";

const STYLE_ELEMENTS = { code: "code", italic: "em", bold: "strong", strike: "del" } as const;

function element(name: string, children: ChildNode[], attribs: Record<string, string> = {}): Element {
  return new Element(name, attribs, children);
}

export function elementsOf({ blocks, notes }: Model): Document {
  const writer = new Writer(new Map(notes.map(({ id }, index) => [id, `[${index + 1}]`])));
  const endnotes = notes.flatMap((note, index) => labelled(`[${index + 1}]`, writer.blocks(note.blocks)));
  return new Document([...writer.blocks(blocks), ...endnotes]);
}

function labelled(label: string, blocks: Element[]): Element[] {
  blocks[0]?.children.unshift(new Text(`${label} `));
  return blocks;
}

function isFilled(blocks: Block[]): boolean {
  return blocks.some(
    ({ kind, content = [] }) => kind !== "paragraph" || content.some(({ text }) => text?.trim() !== ""),
  );
}

/** Letters and Roman numerals, which Markdown's lists lack, but which the text may refer to. */
function markerOf({ marker, start }: List, index: number): string {
  const number = start + index;
  const roman = "x".repeat(Math.floor(number / 10) % 10) + ROMAN_ONES[number % 10];
  const isAlphabetic = marker.endsWith("Alpha");
  const written =
    number > (isAlphabetic ? 26 : 39) || marker === "decimal"
      ? String(number)
      : isAlphabetic
        ? String.fromCharCode(96 + number)
        : roman;
  return `${marker.startsWith("upper") ? written.toUpperCase() : written}.`;
}

class Writer {
  constructor(readonly noteMarks: Map<string, string>) {}

  blocks(blocks: Block[]): Element[] {
    return blocks.flatMap((block) => {
      const { kind, content = [], text = "" } = block;
      if (block.table) return this.#table(block.table);
      if (block.list) return this.#list(block.list);
      if (kind === "blockQuote") return element("blockquote", this.blocks(block.blocks ?? []));
      if (kind === "rule") return element("hr", []);
      if (kind === "codeBlock" || kind === "math")
        return element("pre", [new Text(text)], { "data-language": kind === "math" ? kind : (block.lang ?? "") });
      return element(kind === "heading" ? `h${Math.min(6, block.level ?? 1)}` : "p", this.#inlines(content));
    });
  }

  #inlines(inlines: Inline[]): ChildNode[] {
    return inlines.flatMap(
      ({
        kind,
        text = "",
        style,
        content = [],
        target,
        alt = "",
        source,
        noteId = "",
        checked,
      }): ChildNode | ChildNode[] => {
        if (kind === "lineBreak") return element("br", []);
        if (kind === "noteRef") return new Text(this.noteMarks.get(noteId) ?? "");
        if (kind === "checkbox") return new Text(checked ? "☒ " : "☐ ");
        if (kind === "math") return element("code", [new Text(`$${text}$`)]);
        if (kind === "image")
          return source?.url ? element("img", [], { src: source.url, alt }) : new Text(alt && ` ${alt} `);
        if (kind === "link")
          return element("a", this.#inlines(content), target && target.kind !== "anchor" ? { href: target.value } : {});
        let node: ChildNode = new Text(text.replaceAll("\u00ad", ""));
        for (const [mark, name] of Object.entries(STYLE_ELEMENTS))
          if (style?.[mark as keyof typeof style]) node = element(name, [node]);
        return node;
      },
    );
  }

  #list(list: List): Element {
    const isNumbered = list.marker === "decimal" && !list.items.some(({ markerLabel }) => markerLabel);
    const items = list.items.map(({ blocks, markerLabel }, index) => {
      const children = this.blocks(blocks);
      const isMarked = isNumbered || list.marker === "bullet";
      return element("li", isMarked ? children : labelled(markerLabel ?? markerOf(list, index), children));
    });
    return element(isNumbered ? "ol" : "ul", items, { start: String(list.start) });
  }

  #table({ grid, kind }: Table): Element[] {
    const rows = grid
      .map((slots) => slots.map(({ cell }) => cell?.blocks ?? []))
      .filter((cells) => cells.some(isFilled));
    if (kind === "layout") return this.blocks(rows.flat(2));
    const columns = (rows[0] ?? [])
      .map((_, column) => column)
      .filter((column) => rows.some((cells) => isFilled(cells[column] ?? [])));
    // Sheets often have a title above the head of their table.
    const headAt =
      columns.length > 2
        ? Math.max(
            0,
            rows.slice(0, 6).findIndex((cells) => cells.filter(isFilled).length > 1),
          )
        : 0;
    const written = rows.slice(headAt).map((cells, index) =>
      element(
        "tr",
        columns.map((column) => element(index === 0 ? "th" : "td", this.blocks(cells[column] ?? []))),
      ),
    );
    return [...this.blocks(rows.slice(0, headAt).flat(2)), element("table", written)];
  }
}
