import MarkdownIt from "markdown-it";
import { sha256 } from "../../util/digest.ts";
import { UsageError } from "../../util/errors.ts";
import { type MarkdownBlock, splitBlock } from "./chunk-splitting.ts";

export interface Chunk {
  /** Unique in the document. It depends only on the chunk's headings and on its place under them. */
  key: string;
  /** The headings above the chunk, outermost first, as plain text. */
  headings: string[];
  /** Markdown. A section's first chunk starts with its heading. */
  text: string;
  /** Where it begins in the document. */
  offset: number;
}

interface Section {
  headings: string[];
  blocks: PlacedBlock[];
}

type PlacedBlock = MarkdownBlock & { offset: number };
type Piece = Pick<Chunk, "text" | "offset">;

/** The least that holds a character of two UTF-16 units. */
const MIN_CHARACTERS = 2;
/** Every chunk repeats its headings, so a huge one would multiply. */
const MAX_HEADING_LENGTH = 300;

const blockParser = new MarkdownIt().disable("inline");
const inlineParser = new MarkdownIt();

/**
 * Splits Markdown into chunks of at most `maxCharacters` UTF-16 units: at every heading, then between blocks, then
 * inside them. No chunk spans two sections, so an edit to one section leaves the chunks of the others as they were.
 */
export function chunkMarkdown(markdown: string, { maxCharacters }: { maxCharacters: number }): Chunk[] {
  if (!Number.isInteger(maxCharacters) || maxCharacters < MIN_CHARACTERS) {
    throw new UsageError(`A chunk's size must be a whole number of at least ${MIN_CHARACTERS}, not ${maxCharacters}.`);
  }
  const timesSeen = new Map<string, number>();
  return sectionsOf(markdown).flatMap(({ headings, blocks }) => {
    const path = JSON.stringify(headings);
    const repeat = timesSeen.get(path) ?? 0;
    timesSeen.set(path, repeat + 1);
    const section = sha256(`${path}${repeat}`).slice(0, 16);
    return pack(blocks, maxCharacters).map((piece, index) => ({ key: `${section}-${index}`, headings, ...piece }));
  });
}

function sectionsOf(markdown: string): Section[] {
  const lines = markdown.split(/\r\n?|\n/);
  const starts = [0, ...Array.from(markdown.matchAll(/\r\n?|\n/g), (found) => found.index + found[0].length)];
  const tokens = blockParser.parse(markdown, {});
  const sections: Section[] = [{ headings: [], blocks: [] }];
  let path: { tag: string; title: string }[] = [];
  let taken = 0;
  const takeUpTo = (end: number, type: string) => {
    const text = lines
      .slice(taken, end)
      .join("\n")
      .replace(/^\s*\n/, "")
      .trimEnd();
    if (text) sections.at(-1)?.blocks.push({ type, text, offset: starts[taken] ?? 0 });
    taken = end;
  };
  for (const [index, { level, map, type, tag }] of tokens.entries()) {
    if (level > 0 || !map) continue;
    // The definitions of links have no token.
    takeUpTo(map[0], "definitions");
    if (type === "heading_open") {
      path = [...path.filter((outer) => outer.tag < tag), { tag, title: plainTitle(tokens[index + 1]?.content ?? "") }];
      sections.push({ headings: path.map(({ title }) => title), blocks: [] });
    }
    takeUpTo(map[1], type);
  }
  takeUpTo(lines.length, "definitions");
  return sections;
}

function plainTitle(inline: string): string {
  const tokens = inlineParser.parseInline(inline, {})[0]?.children ?? [];
  const title = tokens.map(({ type, content }) => (type.endsWith("break") ? " " : content)).join("");
  return title.trim().slice(0, MAX_HEADING_LENGTH).toWellFormed();
}

/** A piece of a listing or a table repeats its frame, so a piece is taken to begin where the last one's own text ended. */
function placed(texts: string[], block: PlacedBlock): Piece[] {
  let at = 0;
  return texts.map((text) => {
    while (at > 0 && /\s/.test(block.text.charAt(at))) at++;
    const offset = block.offset + at;
    const lines = text.split("\n");
    const own = block.type === "fence" && lines.length > 2 ? lines.slice(at === 0 ? 0 : 1, -1) : lines;
    const isHeadRepeated = block.type === "table_open" && at > 0 && lines.length > 2;
    at += own
      .slice(isHeadRepeated ? 2 : 0)
      .join("\n")
      .trim().length;
    return { text, offset };
  });
}

function pack(blocks: PlacedBlock[], maxCharacters: number): Piece[] {
  const pieces: Piece[] = [];
  for (const [index, block] of blocks.entries()) {
    const open = pieces.pop();
    const room = maxCharacters - (open === undefined ? 0 : open.text.length + 2);
    // A heading should not stand alone, so the prose after it is cut to fit beside it.
    const followsHeading = index === 1 && blocks[0]?.type === "heading_open" && room > maxCharacters / 2;
    const isCutAnyway = block.text.length > maxCharacters;
    const texts = splitBlock(block, followsHeading && isCutAnyway ? room : maxCharacters);
    const [first = { text: "", offset: block.offset }, ...rest] = placed(texts, block);
    if (open === undefined) pieces.push(first);
    else if (first.text.length <= room) pieces.push({ ...open, text: `${open.text}\n\n${first.text}` });
    else pieces.push(open, first);
    for (const piece of rest) pieces.push(piece);
  }
  return pieces;
}
