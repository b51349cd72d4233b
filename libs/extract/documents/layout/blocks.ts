/** Gathers the lines of a whole document into paragraphs, headings, items, listings and tables. */
import { isMonospaced, isTypescript, pitchOf } from "./code.ts";
import type { Line } from "./lines.ts";
import { commonest, overlapOf, stretchesOf } from "./sheet.ts";
import { BULLETS, ENDS_SENTENCE, LEADER, MAY_CONTINUE, STARTS_LOWER_CASE, UNSPACED_SCRIPT } from "./writing.ts";

export interface PlacedLine extends Line {
  page: number;
  /** How far right the lines of its column reach. */
  columnRight: number;
}

export interface Block {
  kind: "paragraph" | "heading" | "item" | "code" | "table";
  lines: [PlacedLine, ...PlacedLine[]];
  /** Of a heading: from 1 for the largest type. */
  level?: number;
}

export const ITEM_MARKER = new RegExp(String.raw`^(?:[${BULLETS}] ?|[-–*] |(\d{1,3})[.)] )(?=\S)`);
const LETTERED_ITEM = /^\(?(?:[a-z]|[ivx]{2,4})\) |^[a-h]\. |^\[\d{1,3}\] |^[☐☒☑]/;
const MIN_HEADING_SCALE = 1.15;
const MAX_HEADING_LENGTH = 200;
const MAX_BOLD_HEADING_LENGTH = 90;

export function blocksOf(lines: PlacedLine[], bodySize: number): Block[] {
  const leading = leadingOf(lines);
  const code = codeLinesOf(lines, bodySize, leading);
  const blocks: Block[] = [];
  for (const [index, line] of lines.entries()) {
    const [block, previous] = [blocks.at(-1), lines[index - 1]];
    const kind = line.table ? "table" : code.has(line) ? "code" : "paragraph";
    let goesOn = false;
    if (block && previous && kind === "paragraph" && (block.kind === "paragraph" || block.kind === "item"))
      goesOn = continuesText(block, line, leading, lines.slice(Math.max(0, index - 3), index + 3));
    else if (previous && block?.kind === kind)
      goesOn = (kind === "code" ? continuesCode : continuesTable)(previous, line);
    if (goesOn) block?.lines.push(line);
    else blocks.push({ kind: kind === "paragraph" && ITEM_MARKER.test(line.text) ? "item" : kind, lines: [line] });
  }
  markHeadings(blocks, bodySize);
  return blocks;
}

/** The step between lines that wrap, in ems. Where every paragraph is one line, there is none to go by. */
function leadingOf(lines: PlacedLine[]): number {
  const steps = lines.flatMap((line, index): [number, number][] => {
    const previous = lines[index - 1];
    if (!previous || !MAY_CONTINUE.test(line.text) || ENDS_SENTENCE.test(previous.text) || line.monospaced > 0.5)
      return [];
    const step = Math.round((10 * (line.baseline - previous.baseline)) / line.size) / 10;
    return step > 0.8 && step < 2.8 ? [[step, previous.text.length]] : [];
  });
  return commonest(steps) ?? 1.3;
}

function isNextColumn(previous: PlacedLine, line: PlacedLine): boolean {
  return line.page !== previous.page || line.baseline < previous.baseline;
}

function codeLinesOf(lines: PlacedLine[], bodySize: number, leading: number): Set<PlacedLine> {
  const isTyped = lines.filter(isMonospaced).length > 0.8 * lines.length;
  const code = new Set<PlacedLine>();
  const stretches = stretchesOf(lines, (last, line) => isMonospaced(last) === isMonospaced(line));
  for (const [index, stretch] of stretches.entries()) {
    const [first, before] = [stretch[0] as PlacedLine, stretches[index - 1]?.at(-1)];
    if (!isMonospaced(first) || (isTyped && isTypescript(stretch))) continue;
    // A long name or address may fill a line of a paragraph, and a heading may be the name of a function.
    const isWrapped =
      before &&
      !ENDS_SENTENCE.test(before.text) &&
      !isNextColumn(before, first) &&
      (Math.abs(before.left - first.left) < 1 || before.runs.at(-1)?.isMonospaced) &&
      first.baseline - before.baseline < 1.1 * leading * before.size;
    if (stretch.length === 1 && (isWrapped || first.size > 1.3 * bodySize)) continue;
    for (const line of stretch) code.add(line);
  }
  return code;
}

function continuesCode(previous: PlacedLine, line: PlacedLine): boolean {
  if (!isNextColumn(previous, line)) return line.baseline - previous.baseline < 4.5 * line.size;
  // Indentation can be compared only if the margin has stayed where it was.
  const shift = Math.abs(line.left - previous.left) / pitchOf([previous, line]);
  return line.page !== previous.page && shift < 25 && Math.abs(shift - Math.round(shift)) < 0.15;
}

function continuesTable(previous: PlacedLine, line: PlacedLine): boolean {
  const isAsWide = overlapOf(previous, line) > 0.8 * Math.max(previous.right - previous.left, line.right - line.left);
  return line.page === previous.page + 1 && previous.table?.[0]?.length === line.table?.[0]?.length && isAsWide;
}

function continuesText({ kind, lines }: Block, line: PlacedLine, leading: number, neighbours: PlacedLine[]): boolean {
  const previous = lines.at(-1) as PlacedLine;
  const endsSentence = ENDS_SENTENCE.test(previous.text);
  const runsOn = !endsSentence && STARTS_LOWER_CASE.test(line.text);
  if (Math.abs(previous.size - line.size) > 0.12 * line.size || LEADER.test(previous.text)) return false;
  if (previous.isBold && !line.isBold && lines.length === 1 && isShort(previous)) return false;
  if (!runsOn && (previous.phrases.length > 1 || line.phrases.length > 1 || previous.isBold !== line.isBold))
    return false;
  const isFull = !hasRoomFor(line, previous, neighbours) && (lines.length > 1 || !isShort(previous));
  if (ITEM_MARKER.test(line.text) || LETTERED_ITEM.test(line.text)) {
    // A dash or a number may come first on a line by chance.
    const isChance =
      kind !== "item" &&
      isFull &&
      !/[.!?:;]$/.test(previous.text) &&
      /^(?:–|\d{2,})/.test(line.text) &&
      previous.text.length > 30;
    if (!isChance) return false;
  }
  if (isNextColumn(previous, line)) return runsOn || (!endsSentence && isFull && lines.length > 1 && !line.isBold);
  // An exponent or a formula may push lines apart.
  const maxStep = (isFull && !endsSentence ? 1.45 : 1.2) * leading * line.size;
  if (line.baseline - previous.baseline > maxStep || overlapOf(previous, line) < 0) return false;
  const indent = (line.left - previous.left) / line.size;
  if (kind === "item" && lines.length === 1 && indent > 0.3) return runsOn || isFull;
  if (endsSentence && (indent > 0.5 || (indent < -0.5 && (lines.length > 1 || kind === "item")))) return false;
  // A title is broken where it looks best.
  const isCentred =
    Math.abs(line.left + line.right - previous.left - previous.right) < line.size && Math.abs(indent) > 0.5;
  return runsOn || isFull || (isCentred && line.isBold && !endsSentence);
}

function isShort({ left, right, columnRight }: PlacedLine): boolean {
  return right - left < 0.45 * (columnRight - left);
}

/** A line that had room for the next word was ended on purpose. */
function hasRoomFor(next: PlacedLine, line: PlacedLine, neighbours: PlacedLine[]): boolean {
  const column = neighbours.filter((other) => other.page === line.page && other.columnRight === line.columnRight);
  const margin = Math.max(line.right, ...column.map(({ right }) => right));
  const wordLength = UNSPACED_SCRIPT.test(next.text) ? 1 : next.text.search(/ |$/);
  return margin - line.right >= ((wordLength + 1) / next.text.length) * (next.right - next.left) + 2 * next.size;
}

/** Short blocks in large type are headings, and below them rank short ones in bold. */
function markHeadings(blocks: Block[], bodySize: number): void {
  const isBodyBold = blocks.filter(({ lines }) => lines[0].isBold).length > 0.7 * blocks.length;
  const headings = blocks.filter(({ kind, lines }) => {
    if ((kind !== "paragraph" && kind !== "item") || lines.length > 4) return false;
    const [{ size, isBold, phrases }] = lines;
    const text = lines.map((line) => line.text).join(" ");
    if (text.length > MAX_HEADING_LENGTH || !/\p{L}/u.test(text) || LEADER.test(text)) return false;
    if (kind === "item" && !/^\d/.test(text)) return false;
    if (size >= bodySize * MIN_HEADING_SCALE) return true;
    const isPlain = phrases.length === 1 || (phrases.length === 2 && /^[\dA-Z.]+$/.test(phrases[0]?.text ?? ""));
    return (
      isBold &&
      !isBodyBold &&
      isPlain &&
      size >= bodySize &&
      text.length <= MAX_BOLD_HEADING_LENGTH &&
      !/[.,;:]$/.test(text)
    );
  });
  const sizes = [...new Set(headings.map(({ lines }) => lines[0].size))].sort((first, second) => second - first);
  const levels = stretchesOf(sizes, (_, size, [largest = size]) => size > 0.95 * largest);
  for (const heading of headings) {
    heading.kind = "heading";
    heading.level = Math.min(6, 1 + levels.findIndex((level) => level.includes(heading.lines[0].size)));
  }
}
