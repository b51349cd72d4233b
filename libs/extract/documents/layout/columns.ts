/** Finds the order of reading. A page is cut along its gutters, unless what they part is the cells of a table. */
import { type Line, linesOf } from "./lines.ts";
import { boundsOf, coverOf, overlapOf, type Run, type Span, usualSize } from "./sheet.ts";
import { ENDS_SENTENCE, MAY_CONTINUE, UNSPACED_SCRIPT } from "./writing.ts";

/** Runs that overlap from top to bottom, and the room that they leave free, that at both ends included. */
interface Band {
  runs: Run[];
  top: number;
  bottom: number;
  free: Span[];
}

/** A strip that the bands from `start` up to `end` leave free. */
interface Gutter extends Span {
  start: number;
  end: number;
}

/** In ems. */
const MIN_GUTTER = 0.65;
const MIN_COLUMN = 7;
/** These bound the work on a page that is a map or a huge table. */
const MAX_RUNS = 10_000;
const MAX_CUTS = 30;
const MAX_GUTTERS_TRIED = 6;
const MAX_BREAKS_TRIED = 6;

/** The parts of a page in the order of reading. Each is read from top to bottom. */
export function columnsOf(runs: Run[], isMirrored: boolean): Run[][] {
  let cuts = 0;
  const read = (part: Run[]): Run[][] => {
    const pieces = part.length <= MAX_RUNS && cuts < MAX_CUTS ? new Cutter(part, isMirrored).cut() : undefined;
    if (!pieces) return [part];
    cuts++;
    return pieces.filter((piece) => piece.length > 0).flatMap(read);
  };
  return read(runs);
}

function runsIn(bands: Band[]): Run[] {
  return bands.flatMap((band) => band.runs);
}

function sidesOf(runs: Run[], gutter: Span): [Run[], Run[]] {
  return [runs.filter(({ left }) => left < gutter.left), runs.filter(({ left }) => left >= gutter.left)];
}

/** How often the drawing goes from one side to the other. */
function crossings(runs: Run[], gutter: Span): number {
  const sides = runs.toSorted((first, second) => first.order - second.order).map(({ left }) => left < gutter.left);
  return sides.filter((side, index) => index > 0 && side !== sides[index - 1]).length;
}

function widthOf(runs: Run[]): number {
  const { left, right } = boundsOf(runs);
  return right - left;
}

class Cutter {
  readonly #size: number;
  readonly #bands: Band[] = [];
  readonly #isMirrored: boolean;

  constructor(runs: Run[], isMirrored: boolean) {
    this.#isMirrored = isMirrored;
    this.#size = usualSize(runs);
    for (const run of runs.toSorted((first, second) => first.top - second.top)) {
      const band = this.#bands.at(-1);
      if (band && run.top < band.bottom) {
        band.runs.push(run);
        band.bottom = Math.max(band.bottom, run.bottom);
      } else this.#bands.push({ runs: [run], top: run.top, bottom: run.bottom, free: [] });
    }
    for (const band of this.#bands) {
      const cover = coverOf(band.runs, MIN_GUTTER * this.#size);
      band.free = [{ right: -Infinity }, ...cover].map(({ right }, index) => ({
        left: right,
        right: cover[index]?.left ?? Infinity,
      }));
    }
  }

  /** The pieces on making one cut, if there is one to make. */
  cut(): Run[][] | undefined {
    for (const gutter of this.#gutters()) {
      const within = this.#bands.slice(gutter.start, gutter.end);
      const sides = sidesOf(runsIn(within), gutter);
      if (sides.some((side) => widthOf(side) < MIN_COLUMN * this.#size)) continue;
      const at = this.#sectionBreak(within, gutter);
      if (at) return [runsIn(this.#bands.slice(0, gutter.start + at)), runsIn(this.#bands.slice(gutter.start + at))];
      if (this.#areColumns(runsIn(within), gutter))
        return [runsIn(this.#bands.slice(0, gutter.start)), ...sides, runsIn(this.#bands.slice(gutter.end))];
    }
    return undefined;
  }

  /** The longest ones, from the top. */
  #gutters(): Gutter[] {
    const gutters: (Gutter & { weight: number })[] = [];
    let open: Gutter[] = [];
    for (const [index, band] of this.#bands.entries()) {
      open = open.filter(({ end }) => end > index);
      for (const gap of band.free.slice(1, -1).slice(0, 40)) {
        if (open.some((known) => overlapOf(known, gap) > 0)) continue;
        const gutter = { ...gap, start: index, end: index + 1 };
        while (this.#narrow(gutter, gutter.end)) gutter.end++;
        while (this.#narrow(gutter, gutter.start - 1)) gutter.start--;
        // A heading belongs to what follows it.
        if (gutter.end < this.#bands.length && this.#isHeading(this.#bands[gutter.end - 1], gutter)) gutter.end--;
        const parted = this.#bands.slice(gutter.start, gutter.end);
        const weight = (parted.at(-1)?.bottom ?? 0) - (parted[0]?.top ?? 0);
        open.push(gutter);
        if (weight > 1.5 * this.#size) gutters.push({ ...gutter, weight });
      }
    }
    const longest = gutters.sort((first, second) => second.weight - first.weight).slice(0, MAX_GUTTERS_TRIED);
    return longest.sort((first, second) => first.start - second.start);
  }

  /** Narrows a gutter to what one more band leaves free, and says whether that is enough. */
  #narrow(gutter: Gutter, index: number): boolean {
    const free = this.#bands[index]?.free.reduce((best, gap) =>
      overlapOf(gap, gutter) > overlapOf(best, gutter) ? gap : best,
    );
    if (!free || overlapOf(free, gutter) < MIN_GUTTER * this.#size) return false;
    gutter.left = Math.max(gutter.left, free.left);
    gutter.right = Math.min(gutter.right, free.right);
    return true;
  }

  /**
   * A gutter may run on by chance through a list of authors, a table or a short heading. Such a thing is set apart
   * right across the page, and is drawn wholly before or after the columns. This gives the band at which they part.
   */
  #sectionBreak(bands: Band[], gutter: Gutter): number | undefined {
    const breaks = bands
      .map((band, index) => ({ index, gap: band.top - (bands[index - 1]?.bottom ?? Infinity) }))
      .filter(({ index, gap }) => index >= 2 && gap > 0.9 * this.#size)
      .sort((first, second) => second.gap - first.gap)
      .slice(0, MAX_BREAKS_TRIED);
    return breaks.find(({ index }) => {
      const [above, below] = [runsIn(bands.slice(0, index)), runsIn(bands.slice(index))];
      const lastAbove = above.reduce((last, { order }) => Math.max(last, order), 0);
      if (below.some(({ order }) => order < lastAbove) || crossings(above, gutter) === 0) return false;
      if (!this.#isAllProse(above, gutter)) return crossings(below, gutter) === 1 && this.#isAllProse(below, gutter);

      const isInOrder = crossings(above, gutter) === 1;
      return this.#isHeading(bands[index], gutter)
        ? isInOrder || crossings(below, gutter) > 0
        : isInOrder && !this.#isAllProse(below, gutter);
    })?.index;
  }

  #isHeading(band: Band | undefined, gutter: Gutter): boolean {
    return band?.runs.every(({ size, left }) => size > 1.15 * this.#size && left < gutter.left) ?? false;
  }

  #areColumns(runs: Run[], gutter: Gutter): boolean {
    const sides = sidesOf(runs, gutter);
    const [few = [], many = []] = sides.map((side) => this.#lines(side)).sort((a, b) => a.length - b.length);
    // A table is nearly always drawn row by row, and its cells are seldom sentences.
    const isDrawnByRow = crossings(runs, gutter) > Math.max(2, 1 + few.length / 8);
    const hasSentences = few.length > 6 || runs.some(({ text }) => /[.,;!?。，،]/.test(text));
    if ((hasSentences || !isDrawnByRow) && this.#isAllProse(runs, gutter)) return true;

    const [narrow = 0, wide = 0] = sides.map(widthOf).sort((a, b) => a - b);
    const sample = few.slice(0, 100);
    const levelShare = (ems: number) =>
      sample.filter((line) => many.some(({ baseline }) => Math.abs(baseline - line.baseline) < ems * this.#size))
        .length / sample.length;
    if (isDrawnByRow)
      return few.length >= 3 && levelShare(0.15) < 0.2 && isFilled(few) && isFilled(many) && narrow > 0.7 * wide;
    const hasProse = sides.some((side) => this.#strips(side).every((lines) => lines.length >= 3 && isProse(lines)));
    if (levelShare(0.35) < 0.6) return hasProse || few.length >= 4;
    // The rows of a table that is drawn by column are level, and so are the lines of an index.
    return hasProse
      ? narrow > 0.4 * wide || few.length < many.length / 3
      : few.length >= 20 && narrow > 11 * this.#size;
  }

  #isAllProse(runs: Run[], gutter: Gutter): boolean {
    return sidesOf(runs, gutter).every((side) => side.length > 0 && this.#strips(side).every(isProse));
  }

  /** The lines of each strip that gutters part. A strip of bullets or numbers belongs to the next. */
  #strips(runs: Run[]): Line[][] {
    const strips = coverOf(runs, MIN_GUTTER * this.#size);
    const edges = strips.filter(
      ({ left, right }, index) => right - left > 2 * this.#size || index === strips.length - 1,
    );
    const isNarrow = edges.some(({ left, right }) => right - left < MIN_COLUMN * this.#size);
    if (isNarrow) return [[]];
    return edges.map(({ right }, index) =>
      this.#lines(runs.filter((run) => run.right <= right && run.right > (edges[index - 1]?.right ?? -Infinity))),
    );
  }

  #lines(runs: Run[]): Line[] {
    return linesOf(runs, this.#isMirrored);
  }
}

function fullLinesOf(lines: Line[]): Set<Line> {
  const { left, right } = boundsOf(lines);
  const hasWords = ({ text, phrases }: Line) =>
    phrases.length === 1 && (/ .* /.test(text) || UNSPACED_SCRIPT.test(text));
  return new Set(lines.filter((line) => line.right - left > 0.7 * (right - left) && hasWords(line)));
}

function isFilled(lines: Line[]): boolean {
  return fullLinesOf(lines).size >= 0.6 * lines.length;
}

/** Whether lines fill their width and run on into each other. */
function isProse(lines: Line[]): boolean {
  const full = fullLinesOf(lines);
  const runsOn = lines.filter(
    (line, index) =>
      full.has(line) && !ENDS_SENTENCE.test(line.text) && MAY_CONTINUE.test(lines[index + 1]?.text ?? ""),
  );
  return runsOn.length >= Math.max(1, lines.length / 5) && full.size >= 0.4 * lines.length;
}
