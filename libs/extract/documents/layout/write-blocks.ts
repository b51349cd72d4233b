/** Writes blocks as text and as Markdown, and notes where each page begins. */
import type { Heading, RootContent, Text } from "mdast";
import type { Anchor } from "../../content/anchors.ts";
import { markdownOf } from "../../content/markdown.ts";
import type { Rendering } from "../../content/render.ts";
import { type Block, ITEM_MARKER, type PlacedLine } from "./blocks.ts";
import { codeOf } from "./code.ts";
import { LineJoiner } from "./hyphens.ts";

/** Stands, while a block is written, where it goes on to another page. No run holds it. */
const PAGE_TURN = "\f";
const MAX_LIST_DEPTH = 6;

export interface Written extends Rendering {
  anchors: Anchor[];
  /** The first heading of the highest level. */
  headline: string | null;
}

export function writeBlocks(blocks: Block[]): Written {
  const joiner = new LineJoiner(() =>
    blocks.flatMap(({ lines }) => lines.flatMap(({ text, table }) => table?.flat(2) ?? text)),
  );
  const written: Written = { text: "", markdown: "", anchors: [], headline: null };
  /** The items that the next may be nested in. */
  let outer: { left: number; indent: string }[] = [];
  let lastPage = 0;
  for (const block of blocks) {
    const [{ left, size, text: firstLine }] = block.lines;
    let { text, markdown } = writeBlock(block, joiner);
    const wasInList = outer.length > 0;
    outer =
      block.kind === "item"
        ? outer.filter((item) => left - item.left > size / 2 && left - item.left < 8 * size).slice(0, MAX_LIST_DEPTH)
        : [];
    if (block.kind === "item") {
      const number = ITEM_MARKER.exec(firstLine)?.[1];
      const marker = (outer.at(-1)?.indent ?? "") + (number ? `${Number(number)}. ` : "- ");
      outer.push({ left, indent: " ".repeat(marker.length) });
      markdown = marker + markdown;
    }
    if (block.level === 1) written.headline ??= text.replaceAll(PAGE_TURN, "");
    // A numbered list can follow a line of text directly only if it begins at 1.
    const isTight = wasInList && block.kind === "item" && !/^ +(?!1\.)\d/.test(markdown);
    const gap = written.text ? (isTight ? "\n" : "\n\n") : "";
    written.text += gap + text.replaceAll(PAGE_TURN, "");
    written.markdown += gap;
    const pages = [...new Set(block.lines.map(({ page }) => page))];
    for (const [index, part] of markdown.split(PAGE_TURN).entries()) {
      const page = pages[index] ?? lastPage;
      if (page > lastPage) written.anchors.push({ offset: written.markdown.length, fragment: `page=${page}` });
      lastPage = page;
      written.markdown += part;
    }
  }
  return written;
}

function textNodes(value: string): Text[] {
  return value ? [{ type: "text", value }] : [];
}

function tidy(text: string): string {
  return text.replaceAll("\u00ad", "").replace(/(?: ?\.){5,} ?/g, " … ");
}

/** Each line's text, with a mark at the end of the last on each page but the final one. */
function withTurns(texts: string[], lines: PlacedLine[]): string[] {
  return texts.map((text, index) =>
    (lines[index + 1]?.page ?? 0) > (lines[index]?.page ?? 0) ? text + PAGE_TURN : text,
  );
}

function writeBlock({ kind, lines, level = 1 }: Block, joiner: LineJoiner): Rendering {
  const as = (text: string, node: RootContent) => ({ text, markdown: markdownOf([node]) });
  if (kind === "code") {
    const value = withTurns(codeOf(lines), lines).join("\n");
    return as(value, { type: "code", value });
  }
  if (kind === "table") {
    const rows = rowsOf(lines, joiner);
    const children = rows.map((cells) => ({
      type: "tableRow" as const,
      children: cells.map((cell) => ({ type: "tableCell" as const, children: textNodes(cell) })),
    }));
    return as(rows.map((cells) => cells.join("\t").trimEnd()).join("\n"), { type: "table", children });
  }
  const text = tidy(withTurns(joiner.join(lines.map((line) => line.text)), lines).join("")).trim();
  if (kind === "heading")
    return as(text, { type: "heading", depth: level as Heading["depth"], children: textNodes(text) });
  return as(text, { type: "paragraph", children: textNodes(kind === "item" ? text.replace(ITEM_MARKER, "") : text) });
}

/** The rows of a table's part on each page, without the head that later pages repeat. */
function rowsOf(parts: PlacedLine[], joiner: LineJoiner): string[][] {
  const rows: string[][] = [];
  for (const { table = [] } of parts) {
    const own = table.map((cells) => cells.map((cell) => tidy(joiner.join(cell).join(""))));
    if (rows[0] && own[0]?.join("\t") === rows[0].join("\t")) own.shift();
    rows.at(-1)?.push(`${rows.at(-1)?.pop()}${PAGE_TURN}`);
    for (const row of own) rows.push(row);
  }
  return rows;
}
