/** A PDF only places pieces of text on pages. This finds its lines, paragraphs and headings from those places. */

interface Piece {
  str: string;
  /** The matrix that scales, turns and places the piece. */
  transform: number[];
  width: number;
}

/** Measured in points, along and across the direction of writing. */
export interface Line {
  text: string;
  left: number;
  right: number;
  baseline: number;
  size: number;
  /** It has a wide gap or a row of dots, as a row of a table or of a list of contents has. */
  isRow: boolean;
}

export interface Paragraph {
  text: string;
  /** From 1 for the largest type; 0 for running text. */
  headingLevel: number;
}

const ENDS_SENTENCE = /[.!?:。！？]["'”’)]?$/;
const STARTS_ITEM = /^(?:[•◦▪‣]|(?:[-–*]|\d{1,2}[.)]) )/;
const UNSPACED_SCRIPT = /[\u3000-\u9fff\uff00-\uffef]/;
const MIN_HEADING_SCALE = 1.15;
const MAX_HEADING_LENGTH = 200;

/** The lines of a page, in the order in which it draws them, which is nearly always that of reading. */
export function linesOf(pieces: Piece[]): Line[] {
  const lines: Line[] = [];
  for (const { str, transform, width } of pieces) {
    const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = transform;
    const angle = Math.atan2(b, a);
    const left = x * Math.cos(angle) + y * Math.sin(angle);
    const baseline = y * Math.cos(angle) - x * Math.sin(angle);
    const size = Math.round(Math.hypot(c, d) * 2) / 2;
    const line = lines.at(-1);
    if (line && Math.abs(line.baseline - baseline) < 0.6 * Math.max(size, line.size)) {
      if (str.trim().length > line.text.length) Object.assign(line, { size, baseline });
      line.text += left - line.right > size / 4 ? ` ${str}` : str;
      line.isRow ||= (str.trim() ? left : left + width) - line.right > 2.5 * line.size;
      line.right = left + width;
    } else if (str.trim()) lines.push({ text: str, left, right: left + width, baseline, size, isRow: false });
  }
  for (const line of lines) {
    line.text = line.text.replace(/[\s\p{Cc}]+/gu, " ").trim();
    line.isRow ||= /(?:\. ?){5}/.test(line.text);
  }
  return lines.filter((line) => line.text);
}

export function paragraphsOf(allPages: Line[][]): Paragraph[] {
  const lines = withoutRunningLines(allPages).flat();
  const bodySize = commonest(lines.map(({ size, text }) => [size, text.length]));
  const steps = lines.map((line, index) => Math.round((lines[index - 1]?.baseline ?? 0) - line.baseline));
  // The step between lines that wrap. Where every paragraph is one line, there is none to go by.
  const wrapSteps = steps.filter((step, index) => step > 0 && /^\p{Ll}/u.test(lines[index]?.text ?? ""));
  const leading = commonest(wrapSteps.map((step) => [step, 1])) / bodySize || 1.3;

  const blocks: { parts: string[]; size: number }[] = [];
  for (const [index, line] of lines.entries()) {
    const [block, previous] = [blocks.at(-1), lines[index - 1]];
    const neighbours = lines.slice(Math.max(0, index - 3), index + 3);
    if (block && previous && continues(previous, line, leading, neighbours)) appendLine(block.parts, line.text);
    else blocks.push({ parts: [line.text], size: line.size });
  }
  const headingSizes = [...new Set(blocks.map(({ size }) => size))]
    .filter((size) => size >= bodySize * MIN_HEADING_SCALE)
    .sort((first, second) => second - first);
  return blocks.map(({ parts, size }) => {
    const text = parts.join("");
    return { text, headingLevel: text.length > MAX_HEADING_LENGTH ? 0 : Math.min(6, headingSizes.indexOf(size) + 1) };
  });
}

/** Drops page numbers and running titles: a first or last line that most pages repeat, set apart from the rest. */
function withoutRunningLines(pages: Line[][]): Line[][] {
  const keyOf = ({ text, baseline }: Line) => `${Math.round(baseline)} ${text.replace(/\d+/g, "0")}`;
  const marginal = pages.map((lines) =>
    [lines.slice(0, 2), lines.slice(-2).reverse()].flatMap(([outer, inner]) =>
      outer && inner && lines.length > 3 && Math.abs(outer.baseline - inner.baseline) > 2 * outer.size ? outer : [],
    ),
  );
  const counts = tally(marginal.flat().map((line) => [keyOf(line), 1]));
  const running = new Set(
    marginal.flat().filter((line) => (counts.get(keyOf(line)) ?? 0) > Math.max(2, pages.length / 2)),
  );
  return pages.map((lines) => lines.filter((line) => !running.has(line)));
}

function continues(previous: Line, line: Line, leading: number, neighbours: Line[]): boolean {
  if ((previous.isRow && line.isRow) || Math.abs(previous.size - line.size) > 0.5 || STARTS_ITEM.test(line.text))
    return false;
  const step = previous.baseline - line.baseline;
  const endsSentence = ENDS_SENTENCE.test(previous.text);
  // A step upwards leads to the next column or page.
  if (step < 0) return !endsSentence && /^\p{Ll}/u.test(line.text);
  if (step > 1.2 * leading * line.size) return false;
  if (endsSentence && line.left - previous.left > line.size / 2) return false;
  if (!endsSentence && /^\p{Ll}/u.test(line.text)) return true;
  // A line that had room for the next word was ended on purpose.
  const column = neighbours.filter(({ left }) => left < previous.right);
  const margin = Math.max(previous.right, ...column.map(({ right }) => right));
  const wordLength = UNSPACED_SCRIPT.test(line.text) ? 1 : line.text.search(/ |$/);
  return margin - previous.right < ((wordLength + 1) / line.text.length) * (line.right - line.left) + 2 * line.size;
}

function appendLine(parts: string[], text: string): void {
  const last = parts.pop() ?? "";
  const end = last.slice(-2);
  if (/\p{Ll}[-\u00ad]/u.test(end) && /^\p{Ll}/u.test(text)) parts.push(last.slice(0, -1), text);
  else parts.push(last, /\S-/.test(end) || UNSPACED_SCRIPT.test(end) ? text : ` ${text}`);
}

function tally<Value>(weighted: [Value, number][]): Map<Value, number> {
  const totals = new Map<Value, number>();
  for (const [value, weight] of weighted) totals.set(value, (totals.get(value) ?? 0) + weight);
  return totals;
}

function commonest(weighted: [number, number][]): number {
  return [...tally(weighted)].sort((first, second) => second[1] - first[1])[0]?.[0] ?? 0;
}
