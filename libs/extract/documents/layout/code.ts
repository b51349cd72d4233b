/** Listings: monospaced lines, whose breaks and indentation matter. */
import type { Line } from "./lines.ts";
import { median, type Run } from "./sheet.ts";

const MAX_SPACES = 200;
const MAX_BLANK_LINES = 2;

/** Without the small number that a listing may have before each line. */
function codeRuns({ runs }: Line): Run[] {
  const [first, second] = runs;
  const isNumber = first && second?.isMonospaced && /^\d+$/.test(first.text) && first.size < 0.9 * second.size;
  return isNumber && second.left - first.right > 0.3 * second.size ? runs.slice(1) : runs;
}

export function isMonospaced(line: Line): boolean {
  return (
    line.monospaced > 0.5 &&
    codeRuns(line).every((run) => run.isMonospaced || !/[\p{sc=Latin}]/u.test(run.text) || line.monospaced > 0.9)
  );
}

/** Whether monospaced lines are sentences, as from a typewriter. */
export function isTypescript(lines: Line[]): boolean {
  const text = lines.map((line) => line.text).join(" ");
  const signs = text.match(/[=(){}[\]<>_$#|\\/*;]| -/g)?.length ?? 0;
  return signs < 0.01 * text.length && text.split(" ").length > 6 * lines.length && /\p{L}[.,] /u.test(text);
}

/** Whether lines are monospaced, and every gap in them is a whole number of characters wide. */
export function isLaidOutBySpaces(lines: Line[]): boolean {
  if (!lines.every(isMonospaced)) return false;
  const pitch = pitchOf(lines);
  const gaps = lines
    .map(codeRuns)
    .flatMap((runs) => runs.slice(1).map((run, index) => (run.left - (runs[index]?.right ?? 0)) / pitch));
  // Some listings spread their letters, and then no gap is exact.
  const [narrow, wide] = [gaps.filter((gap) => gap < 1.6), gaps.filter((gap) => gap >= 1.6)];
  const isOdd = (gap: number) => Math.abs(gap - Math.round(gap)) > 0.1;
  return narrow.some(isOdd) || wide.filter(isOdd).length <= wide.length / 2;
}

/** The width of one character. */
export function pitchOf(lines: Line[]): number {
  const runs = lines.flatMap(codeRuns).filter((run) => run.isMonospaced);
  return median(runs.map(({ left, right, text }) => (right - left) / text.length)) || 6;
}

/** Each line with its spaces, after the blank lines that stand before it. */
export function codeOf(lines: Line[]): string[] {
  const pitch = pitchOf(lines);
  const margin = lines.reduce((least, line) => Math.min(least, codeRuns(line)[0]?.left ?? least), Infinity);
  const steps = lines.map((line, index) => line.baseline - (lines[index - 1]?.baseline ?? Infinity));
  const leading = steps.reduce(
    (least, step) => (step > 0 ? Math.min(least, step) : least),
    1.7 * (lines[0]?.size ?? 0),
  );
  return lines.map((line, index) => {
    const blankLines = Math.min(MAX_BLANK_LINES, Math.max(0, Math.round((steps[index] ?? 0) / leading) - 1));
    let [text, right] = ["\n".repeat(blankLines), margin];
    for (const run of codeRuns(line)) {
      text += " ".repeat(Math.min(MAX_SPACES, Math.max(0, Math.round((run.left - right) / pitch)))) + run.text;
      right = run.right;
    }
    return text;
  });
}
