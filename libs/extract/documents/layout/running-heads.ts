/** Page numbers, and the titles that pages repeat in their margins. */

import { groupBy } from "../../../util/group-by.ts";
import { ROMAN_ONES } from "../scripts.ts";
import { type Line, linesOf } from "./lines.ts";
import { type Run, type Sheet, stretchesOf } from "./sheet.ts";

interface Candidate {
  line: Line;
  page: number;
  isTop: boolean;
  /** Its distance from that edge of the page. */
  inset: number;
  /** A gap sets it apart from the body. */
  isApart: boolean;
}

/** The share of a page's height in which a margin's lines stand. */
const MARGIN = 0.2;
const MAX_LINES = 3;
/** Left and right pages differ, and the first of a chapter may have no head. */
const MAX_PAGES_APART = 4;
const PAGE_WORD = String.raw`(?:page|p|pg|seite|s|página|pagina|pág|sida|side|strona|str|стр|страница|sheet|עמוד|صفحة|第)\.?`;
const PAGE_LABEL = new RegExp(
  String.raw`(?:^|[\s,(])${PAGE_WORD} ?\d|\d ?(?:/|of) ?\d+$|[|·•–—-] \d+$|^\d+ [|·•–—-]`,
  "iu",
);
const ONLY_A_NUMBER = new RegExp(
  String.raw`^[-–—[( ]*(?:${PAGE_WORD} ?)?(\d{1,5})(?: ?(?:/|\p{L}{1,4}) ?\d+)?[-–—\])页頁 ]*$`,
  "iu",
);
/** It says what else a number counts. */
const OTHER_LABEL =
  /(?:[:#]|\b(?:no|nr|number|invoice|order|ticket|chapter|section|part|table|figure|question|exercise|item|lot|day|week)\.?) ?\d+(?:$|[.:])/i;
const ROMAN_NUMBER = /^(?=.)(x{0,3})(ix|iv|v?i{0,3})$/;

/** The runs of all running heads and feet. */
export function runningHeadsOf(sheets: (Sheet & { isMirrored: boolean })[], bodySize: number): Set<Run> {
  const outermost = sheets.flatMap((sheet) => marginLinesOf(sheet, bodySize));
  const running = new Set<Run>();
  const byPlace = outermost.sort(
    (first, second) => Number(first.isTop) - Number(second.isTop) || first.inset - second.inset,
  );
  const places = stretchesOf(
    byPlace,
    (last, next, [first = last]) => last.isTop === next.isTop && next.inset - first.inset < 0.6 * bodySize,
  );
  for (const place of places) {
    const candidates = place
      .filter(({ line, isApart }) => isApart && line.size < 1.15 * bodySize)
      .sort((a, b) => a.page - b.page);
    const repeated = new Set([...repeatedAmong(candidates, bodySize), ...numberedAmong(candidates)]);
    // Where other pages have their text, what a few repeat is text too.
    const found = repeated.size >= 0.4 * place.length ? [...repeated] : [];
    for (const { line } of [...found, ...candidates.filter(isOwnNumber)]) for (const run of line.runs) running.add(run);
  }
  return running;
}

/** The last line of a paragraph may stand alone at the top of a page. */
function isSentence({ text, size, phrases }: Line, bodySize: number): boolean {
  return size >= 0.95 * bodySize && phrases.length === 1 && /\p{L}{4}[.!?]$/u.test(text);
}

/** The outermost lines of a page, and whether each stands apart from the body. */
function marginLinesOf(
  { runs, height, number, isMirrored }: Sheet & { isMirrored: boolean },
  bodySize: number,
): Candidate[] {
  return [true, false].flatMap((isTop) => {
    const insetOf = ({ baseline }: { baseline: number }) => (isTop ? baseline : height - baseline);
    const lines = linesOf(
      runs.filter((run) => !run.table && insetOf(run) < MARGIN * height),
      isMirrored,
    );
    const outer = (isTop ? lines : lines.reverse()).slice(0, MAX_LINES);
    const taken = new Set<Run>();
    let apart = 0;
    for (const [index, line] of outer.entries()) {
      // Past the first gap, what looks like the body is the body.
      if (isSentence(line, bodySize) || (apart > 0 && line.size >= 0.95 * bodySize && line.text.length > 60)) break;
      for (const run of line.runs) taken.add(run);
      const rest = runs.filter((run) => !taken.has(run));
      const isSetOff = rest.every((run) => (isTop ? run.top - line.bottom : line.top - run.bottom) > line.size);
      // A page with nothing else is blank only if this has its number.
      if (isSetOff && (rest.length > 0 || line.phrases.some(({ text }) => pageNumberIn(text)))) apart = index + 1;
    }
    return outer.map((line, index) => ({ line, page: number, isTop, inset: insetOf(line), isApart: index < apart }));
  });
}

/** The value of a text that is only a page's number, such as `- 7 -`, `Page 7 of 9` or `vii`. */
function pageNumberIn(text: string): number | undefined {
  const [, tens = "", ones] = ROMAN_NUMBER.exec(text) ?? [];
  if (ones !== undefined) return 10 * tens.length + ROMAN_ONES.indexOf(ones);
  return Number(ONLY_A_NUMBER.exec(text)?.[1]) || undefined;
}

function pairsAmong<Item extends { page: number }>(
  items: Item[],
  isPair: (first: Item, second: Item) => boolean,
): Item[] {
  return items.filter((item, index) =>
    items
      .slice(Math.max(0, index - MAX_PAGES_APART), index + MAX_PAGES_APART + 1)
      .some(
        (other) =>
          other.page !== item.page && Math.abs(other.page - item.page) <= MAX_PAGES_APART && isPair(item, other),
      ),
  );
}

/** Lines that nearby pages have too, with the same numbers or with one that counts the pages. */
function repeatedAmong(candidates: Candidate[], bodySize: number): Candidate[] {
  const textOf = ({ line }: Candidate) =>
    line.phrases
      .map(({ text }) => text)
      .sort()
      .join(" ");
  const numbersOf = (candidate: Candidate) => (textOf(candidate).match(/\d+/g) ?? []).map(Number);
  // "Question 3" on the third page is a heading.
  const mayCountPages = ({ line, isTop }: Candidate) =>
    PAGE_LABEL.test(line.text) || ((line.size < 0.95 * bodySize || !isTop) && !OTHER_LABEL.test(line.text));
  const isLikeBody = ({ line, isTop }: Candidate) =>
    line.size >= 0.95 * bodySize && (line.phrases.length > 2 || (isTop && line.isBold));
  return [...groupBy(candidates, (candidate) => textOf(candidate).replace(/\d+/g, "0")).values()].flatMap((alike) => {
    const repeats = pairsAmong(alike, (first, second) => {
      const others = numbersOf(second);
      const step = mayCountPages(first) ? first.page - second.page : 0;
      return numbersOf(first).every((number, index) => [0, step].includes(number - (others[index] ?? 0)));
    });
    // What may be a heading, or the head of a table, stays the first time.
    return repeats[0] && isLikeBody(repeats[0]) ? repeats.slice(1) : repeats;
  });
}

/** Lines with a number set apart at one end, which goes up with the pages. The rest may name the section. */
function numberedAmong(candidates: Candidate[]): Candidate[] {
  const offsetsOf = ({ line: { phrases, size }, page }: Candidate) =>
    [phrases.slice(0, 2), phrases.slice(-2).reverse()].flatMap(([end, inner]) => {
      const isApart = end && (!inner || Math.max(inner.left - end.right, end.left - inner.right) > 2 * size);
      const number = isApart && phrases.length <= 3 && pageNumberIn(end.text);
      return number ? number - page : [];
    });
  return pairsAmong(candidates, (first, second) =>
    offsetsOf(first).some((offset) => offsetsOf(second).includes(offset)),
  );
}

/** One page is enough to know these. */
function isOwnNumber({ line: { text }, page, isTop }: Candidate): boolean {
  return ROMAN_NUMBER.test(text) || (pageNumberIn(text) === page && (!isTop || PAGE_LABEL.test(text)));
}
