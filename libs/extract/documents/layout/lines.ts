import { MAX_SCRIPT_LENGTH, type Script, scripted } from "../scripts.ts";
import { asRead } from "./right-to-left.ts";
import {
  boundsOf,
  type Cells,
  overlapOf,
  type Rectangle,
  type Run,
  type Span,
  stretchesOf,
  usualSize,
} from "./sheet.ts";
import { BULLETS, UNSPACED_SCRIPT } from "./writing.ts";

/** A part of a line between wide gaps. */
export interface Phrase extends Span {
  text: string;
}

export interface Line extends Rectangle {
  text: string;
  baseline: number;
  size: number;
  isBold: boolean;
  /** The share of its characters that are monospaced. */
  monospaced: number;
  runs: Run[];
  phrases: Phrase[];
  table?: Cells | undefined;
}

/** In ems. */
const MIN_SPACE = 0.13;
const MIN_PHRASE_GAP = 0.85;

const BULLET = new RegExp(`^[${BULLETS}*–-]$`);
const ITEM_NUMBER = /^(?:\(?(?:\d{1,3}|[a-z]|[ivx]{1,4})[.)]|\[\w{1,8}\])$/i;
const BLANK = /^([_.…])(?: ?\1){3,}$/;

/** The lines of one column, from the top. */
export function linesOf(runs: Run[], isMirrored: boolean): Line[] {
  const rows: { runs: Run[]; main: Run }[] = [];
  for (const run of runs.toSorted((first, second) => first.baseline - second.baseline)) {
    const row = rows.at(-1);
    if (!row || !isOnLine(run, row.main)) rows.push({ runs: [run], main: run });
    else {
      row.runs.push(run);
      if (run.size > 1.05 * row.main.size) row.main = run;
    }
  }
  return rows.map((row) => lineOf(row.runs, isMirrored));
}

function isOnLine(run: Run, main: Run): boolean {
  const reach = Math.min(0.55 * Math.max(run.size, main.size), 0.95 * Math.min(run.size, main.size));
  return !run.table && !main.table && run.baseline - main.baseline < reach;
}

function lineOf(unsorted: Run[], isMirrored: boolean): Line {
  const runs = withoutFilledBlanks(unsorted).sort((first, second) => first.left - second.left);
  const size = usualSize(runs);
  const main = runs.reduce((best, run) => (run.text.length * run.size > best.text.length * best.size ? run : best));
  const shareOf = (test: (run: Run) => boolean) => lengthOf(runs.filter(test)) / (lengthOf(runs) || 1);
  const phrases = phrasesOf(runs, size).map((phrase) => {
    const { left, right } = boundsOf(phrase);
    return { left, right, text: textOf(phrase, isMirrored) };
  });
  return {
    ...boundsOf(runs),
    text: phrases.length === 1 ? (phrases[0]?.text ?? "") : textOf(runs, isMirrored),
    baseline: main.baseline,
    size,
    isBold: shareOf((run) => run.isBold) > 0.9,
    monospaced: shareOf((run) => run.isMonospaced),
    runs,
    phrases,
    table: main.table,
  };
}

function lengthOf(runs: Run[]): number {
  return runs.reduce((sum, { text }) => sum + text.length, 0);
}

function withoutFilledBlanks(runs: Run[]): Run[] {
  const blanks = new Set(runs.filter(({ text }) => BLANK.test(text)).slice(0, 50));
  const isFilled = (blank: Run) => runs.some((run) => !blanks.has(run) && overlapOf(run, blank) > 0.4 * run.size);
  return runs.filter((run) => !blanks.has(run) || !isFilled(run));
}

function phrasesOf(runs: Run[], size: number): Run[][] {
  const phrases = stretchesOf(runs, (last, run) => run.left - last.right < MIN_PHRASE_GAP * size);
  const [first = [], second = [], ...rest] = phrases;
  const marker = first.length === 1 ? (first[0]?.text ?? "") : "";
  if (BULLET.test(marker) ? rest.length < 2 : ITEM_NUMBER.test(marker) && rest.length === 0)
    return [[...first, ...second], ...rest];
  if (phrases.length < 3) return phrases;
  if (isStretched(runs, size)) return [runs];
  // After the label of a reference or a definition.
  return isStretched(runs.slice(1), size) && runs.length > 5 ? [runs.slice(0, 1), runs.slice(1)] : phrases;
}

/** Justified text may have spaces as wide as those of a table, but they are all alike, and stand between single words. */
function isStretched(runs: Run[], size: number): boolean {
  if (runs.length < 3 || runs.length > 30 || runs.some(({ text }) => text.includes(" "))) return false;
  const gaps = runs.slice(1).map((run, index) => (run.left - (runs[index]?.right ?? 0)) / size);
  return (
    Math.max(...gaps) < Math.min(2.5, Math.min(...gaps) + 0.2) && runs.some(({ text }) => /^\p{Ll}{2}/u.test(text))
  );
}

function textOf(runs: Run[], isMirrored: boolean): string {
  const scripts = runs.map((_, index) => scriptOf(runs, index));
  const parts: { text: string; script: Script | undefined }[] = [];
  for (const [index, run] of runs.entries()) {
    const [last, script, part] = [runs[index - 1], scripts[index], parts.at(-1)];
    const space = last && isSpaced(last, run, isMirrored) ? " " : "";
    if (part && script && part.script === script)
      part.text = isMirrored ? run.text + space + part.text : part.text + space + run.text;
    else parts.push({ text: space, script: undefined }, { text: run.text, script });
  }
  if (isMirrored) parts.reverse();
  const seen = parts.map(({ text, script }) => (script ? scripted(text, script) : text)).join("");
  return asRead(seen, isMirrored);
}

function isSpaced(last: Run, run: Run, isMirrored: boolean): boolean {
  const gap = (run.left - last.right) / Math.max(run.size, last.size);
  if (UNSPACED_SCRIPT.test(last.text.at(-1) ?? "") && UNSPACED_SCRIPT.test(run.text.charAt(0))) return gap > 0.5;
  // Texts that lie over each other are not one word.
  if (gap > MIN_SPACE || gap < -1) return true;
  return run.followsSpace && !isMirrored && gap > 0.02 && Math.abs(run.baseline - last.baseline) < 0.1 * run.size;
}

/** A short run is raised or lowered if it is off the baseline of the text that it touches. */
function scriptOf(runs: Run[], index: number): Script | undefined {
  const run = runs[index] as Run;
  if (run.text.length > MAX_SCRIPT_LENGTH) return undefined;
  const isOff = (other: Run) => Math.abs(other.baseline - run.baseline) > 0.08 * other.size;
  for (const direction of [-1, 1]) {
    // An exponent may be drawn in several runs.
    for (let at = index + direction; Math.abs(at - index) <= 6; at += direction) {
      const [base, inner] = [runs[at], runs[at - direction] as Run];
      if (!base || -overlapOf(base, inner) > 0.5 * base.size) break;
      if (!isOff(base) || base.size < 0.95 * run.size) continue;
      const rise = (base.baseline - run.baseline) / base.size;
      if (run.size < 0.9 * base.size) return rise > 0.2 ? "raised" : rise < 0 ? "lowered" : undefined;
      const touches = direction < 0 && -overlapOf(base, inner) < MIN_SPACE * base.size;
      if (touches && rise > 0.25 && /^[-−]?\d{1,2}$/.test(run.text)) return "raised";
      break;
    }
  }
  return undefined;
}

/** Moves each large initial letter to the first of the lines that it stands beside. */
export function withDropCapsRaised(runs: Run[]): Run[] {
  const size = usualSize(runs);
  let tries = 20;
  return runs.map((initial) => {
    if (initial.size < 2 * size || !/^["“‘]?\p{Lu}$/u.test(initial.text) || tries-- <= 0) return initial;
    const beside = runs.filter(
      ({ left, baseline, size: own }) =>
        own < initial.size / 1.8 &&
        Math.abs(left - initial.right) < 1.2 * size &&
        baseline > initial.top &&
        baseline < initial.bottom,
    );
    const [first, second] = beside.sort((upper, lower) => upper.baseline - lower.baseline);
    return first && second ? { ...first, text: initial.text, left: initial.left, right: first.left } : initial;
  });
}
