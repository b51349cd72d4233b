/** Tables that show only in how their text lines up. */
import { isLaidOutBySpaces } from "./code.ts";
import type { Line, Phrase } from "./lines.ts";
import { boundsOf, type Cells, coverOf, overlapOf, type Span } from "./sheet.ts";
import { LEADER, STARTS_LOWER_CASE } from "./writing.ts";

/** In ems. */
const MAX_ROW_STEP = 4.5;
const MAX_WRAP_STEP = 1.55;
const MIN_GAP = 0.4;
const MAX_COLUMNS = 60;
const FIGURE = /^[^\p{L}]*\d[^\p{L}]*$/u;
const SECTION_NUMBER = /^(?:\d{1,2}|[A-Z])(?:\.\d+)*\.?$/;

/** The lines of a column, with one in place of each table. */
export function withAlignedTables(lines: Line[]): Line[] {
  const result: Line[] = [];
  for (let start = 0; start < lines.length; ) {
    const rows = rowsFrom(lines, start);
    const table = rows.length > 1 ? cellsOf(rows) : undefined;
    const first = lines[start] as Line;
    if (table) result.push({ ...first, ...boundsOf(rows), text: "", table });
    else for (const line of rows) result.push(line);
    start += rows.length;
  }
  return result;
}

function mayBeRow(line: Line): boolean {
  return !line.table && line.phrases.length <= MAX_COLUMNS && !LEADER.test(line.text);
}

/** The line at `start`, and those after it that leave the gaps between its phrases open. */
function rowsFrom(lines: Line[], start: number): Line[] {
  const first = lines[start] as Line;
  if (first.phrases.length < 2 || !mayBeRow(first)) return [first];
  let cover: Span[] = first.phrases;
  let end = start + 1;
  for (let index = start + 1; index < lines.length && index - end < 8; index++) {
    const [previous, line] = [lines[index - 1] as Line, lines[index] as Line];
    const step = (line.baseline - previous.baseline) / line.size;
    if (!mayBeRow(line) || step > MAX_ROW_STEP || Math.abs(line.size / first.size - 1) > 0.25) break;
    const wider = coverOf([...cover, ...line.phrases], MIN_GAP * line.size);
    const isBridged = cover.some((span, at) =>
      wider.some(({ left, right }) => left <= span.left && right >= (cover[at + 1]?.right ?? Infinity)),
    );
    // A cell may span columns, but prose that runs across the table has ended it.
    if (isBridged && (line.phrases.length < 2 || cover.length < 4)) break;
    if (!isBridged && wider.length <= MAX_COLUMNS) cover = wider;
    const isInLaterColumn = line.left > (cover[0]?.right ?? 0);
    const isWrapped = index === end && step < MAX_WRAP_STEP && (isInLaterColumn || STARTS_LOWER_CASE.test(line.text));
    if (line.phrases.length > 1 || isWrapped) end = index + 1;
  }
  return lines.slice(start, end);
}

/** The fullest rows say where the columns are. The others only add those that they alone have. */
function columnsOf(lines: Line[]): Span[] {
  const columns: Span[] = [];
  for (const { phrases } of lines.toSorted((first, second) => second.phrases.length - first.phrases.length)) {
    for (const phrase of phrases) {
      const [column, another] = columns.filter((known) => overlapOf(known, phrase) > 0);
      if (!column && columns.length < MAX_COLUMNS) columns.push({ left: phrase.left, right: phrase.right });
      else if (column && !another) {
        column.left = Math.min(column.left, phrase.left);
        column.right = Math.max(column.right, phrase.right);
      }
    }
  }
  return columns.sort((first, second) => first.left - second.left);
}

function slotted(phrases: Phrase[], columns: Span[]): string[] {
  const slots = columns.map(() => "");
  for (const phrase of phrases) {
    const index = columns.findIndex((column) => column.right > phrase.left);
    const at = index < 0 ? columns.length - 1 : index;
    slots[at] = slots[at] ? `${slots[at]} ${phrase.text}` : phrase.text;
  }
  return slots;
}

/** A heading at the left of its column, over figures at the right, makes two columns that no row fills both of. */
function joinSplitColumns(grid: string[][]): void {
  const [head = [], ...body] = grid;
  for (let column = head.length - 1; column >= 0; column--) {
    if (body.some((row) => row[column])) continue;
    const other = [column + 1, column - 1].find((beside) => head[beside] === "");
    if (other === undefined) continue;
    head[other] = head[column] ?? "";
    for (const row of grid) row.splice(column, 1);
  }
}

function cellsOf(lines: Line[]): Cells | undefined {
  const parted = lines.filter(({ phrases }) => phrases.length > 1);
  if (parted.length < 2 || isLaidOutBySpaces(lines)) return undefined;
  const isWeak = ({ phrases: [first, second, third], size }: Line) =>
    !first ||
    !second ||
    (!third &&
      (second.left - first.right < 1.3 * size ||
        (SECTION_NUMBER.test(first.text) && second.left - first.right < 2.5 * size)));
  if (parted.length < 4 && parted.every(isWeak)) return undefined;
  const columns = columnsOf(lines);
  // Headings with a label at the right, over their text.
  const lone = lines.filter(
    ({ phrases, left, text }) => phrases.length === 1 && left < (columns[0]?.right ?? 0) && text.includes(" "),
  );
  if (columns.length === 2 && lone.length > 0.25 * lines.length) return undefined;
  const grid = lines.map(({ phrases }) => slotted(phrases, columns));
  joinSplitColumns(grid);
  const filled = grid.flat().filter(Boolean).length;
  // The labels of a chart or a diagram line up by chance, and leave most places empty.
  if (columns.length < 2 || filled < 0.3 * grid.flat().length) return undefined;

  const steps = lines.map((line, index) => (line.baseline - (lines[index - 1]?.baseline ?? -Infinity)) / line.size);
  const tightest = steps.reduce((least, step) => (step > 0.9 ? Math.min(least, step) : least), MAX_WRAP_STEP);
  const isTight = (step: number) => step < Math.min(MAX_WRAP_STEP, 1.15 * tightest);
  const hasPaddedRows = steps.slice(2).some((step) => !isTight(step));
  const rows: Cells = [];
  for (const [index, slots] of grid.entries()) {
    const [row, step = 0] = [rows.at(-1), steps[index]];
    if (row && isTight(step) && continuesRow(row, slots, hasPaddedRows || step < 0.9)) {
      for (const [column, text] of slots.entries()) if (text) row[column]?.push(text);
    } else rows.push(slots.map((text) => (text ? [text] : [])));
  }
  return rows.length > 1 ? rows : undefined;
}

/** Whether a line holds the rest of the cells above it, as opposed to a row with gaps. */
function continuesRow(row: string[][], slots: string[], areRowsPadded: boolean): boolean {
  const pairs = slots.flatMap((text, column) => (text ? { text, above: row[column]?.at(-1) ?? "" } : []));
  if (pairs.some(({ text, above }) => FIGURE.test(text) && FIGURE.test(above))) return false;
  const runsOn = ({ text, above }: (typeof pairs)[number]) => STARTS_LOWER_CASE.test(text) && /[ ,-]/.test(above);
  if (!slots[0] || !row[0]?.length)
    return areRowsPadded || pairs.some(runsOn) || (pairs.length === 1 && / .* /.test(pairs[0]?.above ?? ""));
  const isNameWrapped = STARTS_LOWER_CASE.test(slots[0]) && !STARTS_LOWER_CASE.test(row[0][0] ?? "");
  return isNameWrapped
    ? pairs.every(runsOn) || (areRowsPadded && row[0][0]?.includes(" ") === true)
    : areRowsPadded && pairs.length === 1;
}
