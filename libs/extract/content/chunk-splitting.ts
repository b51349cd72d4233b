/** A top-level block of a Markdown document, with markdown-it's name for its type. */
export interface MarkdownBlock {
  type: string;
  text: string;
}

/** Places to cut, best first. Each matches between characters, so that no text is lost. */
const AFTER_LINE = /(?<=\n)/;
const AFTER_SENTENCE = /(?<=[.!?]["'”’)]?\s|[。！？])/;
const AFTER_WORD = /(?<=\s)/;
const BEFORE_ITEM = /(?<=\n)(?=(?:[-+*]|\d{1,9}[.)]) )/;
const AFTER_BLANK_LINE = /(?<=\n>?\n)/;

/** A block in pieces of at most `max` characters, each of which is Markdown of the same kind where that fits. */
export function splitBlock({ type, text }: MarkdownBlock, max: number): string[] {
  if (text.length <= max) return [text];
  const framed = type === "fence" ? splitFence(text, max) : type === "table_open" ? splitTable(text, max) : null;
  if (framed?.length) return framed;
  const cuts =
    type === "paragraph_open"
      ? [AFTER_SENTENCE, AFTER_WORD]
      : [BEFORE_ITEM, AFTER_BLANK_LINE, AFTER_LINE, AFTER_SENTENCE, AFTER_WORD];
  return split(text, max, cuts)
    .map((piece) => piece.trimEnd())
    .filter(Boolean);
}

function splitFence(text: string, max: number): string[] | null {
  const [opening = "", ...lines] = text.split("\n");
  const fence = /`+|~+/.exec(opening)?.[0] ?? "";
  const last = lines.at(-1)?.trim() ?? "";
  if (last.startsWith(fence) && /^(?:`+|~+)$/.test(last)) lines.pop();
  const room = max - opening.length - fence.length - 2;
  if (room < max / 4 || room < 2) return null;
  const pieces = split(lines.join("\n"), room, [AFTER_LINE, AFTER_WORD]);
  return pieces.map((code) => `${opening}\n${code.replace(/\n$/, "")}\n${fence}`);
}

/** Each piece repeats the header. A row that is too long for that goes on as text. */
function splitTable(text: string, max: number): string[] | null {
  const [names, rule, ...rows] = text.split("\n");
  const header = `${names}\n${rule}\n`;
  const room = max - header.length;
  if (room < max / 4 || rows.length === 0) return null;
  const groups = fill(rows.join("\n").split(AFTER_LINE), room, (row) => [row]);
  return groups.flatMap((group, index) => {
    if (group.length <= room) return header + group.trimEnd();
    return splitBlock({ type: "text", text: (index === 0 ? header : "") + group.trimEnd() }, max);
  });
}

function split(text: string, max: number, [cut, ...finer]: RegExp[]): string[] {
  if (cut) return fill(text.split(cut), max, (part) => split(part, max, finer));
  const pieces: string[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + max;
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end--;
    pieces.push(text.slice(start, end));
  }
  return pieces;
}

/** Joins neighbouring parts for as long as they fit. */
function fill(parts: string[], max: number, splitLong: (part: string) => string[]): string[] {
  const pieces: string[] = [];
  for (const part of parts.flatMap((whole) => (whole.length > max ? splitLong(whole) : whole))) {
    const last = pieces.at(-1);
    if (last !== undefined && last.length + part.length <= max) pieces[pieces.length - 1] = last + part;
    else pieces.push(part);
  }
  return pieces;
}
