/**
 * A PDF or a scan only places text on pages. These are the shapes from which its structure is found. All are measured
 * in points from the top left of the page, turned so that its text is upright.
 */

export interface Rectangle {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

/** Text in one style with no wide gap: a word, or much of a line. */
export interface Run extends Rectangle {
  /** In the order seen from left to right, whatever the script. */
  text: string;
  baseline: number;
  size: number;
  isBold: boolean;
  isMonospaced: boolean;
  /** The file has a space before it. */
  followsSpace: boolean;
  /** Its place in the order of drawing, which is often that of reading. */
  order: number;
  /** Set where it stands for a whole ruled table. */
  table?: Cells;
}

/** The rows of a table, the cells of each, and the lines of each cell. */
export type Cells = string[][][];

export interface Sheet {
  /** From 1. */
  number: number;
  width: number;
  height: number;
  runs: Run[];
  /** Straight lines, along or across the text. */
  rules: Rectangle[];
  /** Text in other directions, such as the label of an axis: the runs of each direction, turned upright. */
  turned: Run[][];
}

type Placed = Pick<Run, "text" | "left" | "right" | "baseline" | "size" | "order">;

export function runOf(placed: Placed, style: Partial<Pick<Run, "isBold" | "isMonospaced" | "followsSpace">> = {}): Run {
  const { text, left, right, baseline, size, order } = placed;
  const { isBold = false, isMonospaced = false, followsSpace = false } = style;
  const [top, bottom] = [baseline - 0.7 * size, baseline + 0.15 * size];
  return { text, left, right, top, bottom, baseline, size, order, isBold, isMonospaced, followsSpace };
}

export function boundsOf(shapes: Rectangle[]): Rectangle {
  const bounds = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (const { left, right, top, bottom } of shapes) {
    bounds.left = Math.min(bounds.left, left);
    bounds.right = Math.max(bounds.right, right);
    bounds.top = Math.min(bounds.top, top);
    bounds.bottom = Math.max(bounds.bottom, bottom);
  }
  return bounds;
}

export type Span = Pick<Rectangle, "left" | "right">;

export function overlapOf(first: Span, second: Span): number {
  return Math.min(first.right, second.right) - Math.max(first.left, second.left);
}

/** The stretches that shapes cover from left to right, bridging gaps under `minGap`. */
export function coverOf(shapes: Span[], minGap: number): Span[] {
  const cover: Span[] = [];
  for (const { left, right } of shapes.toSorted((first, second) => first.left - second.left)) {
    const last = cover.at(-1);
    if (last && left - last.right < minGap) last.right = Math.max(last.right, right);
    else cover.push({ left, right });
  }
  return cover;
}

/** The size of most of the text. */
export function usualSize(texts: { text: string; size: number }[]): number {
  return commonest(texts.map(({ size, text }) => [Math.round(size * 2) / 2 || size, text.length])) ?? 10;
}

export function commonest<Value>(weighted: [Value, number][]): Value | undefined {
  const totals = new Map<Value, number>();
  for (const [value, weight] of weighted) totals.set(value, (totals.get(value) ?? 0) + weight);
  return [...totals].sort((first, second) => second[1] - first[1])[0]?.[0];
}

export function median(values: number[]): number | undefined {
  return values.toSorted((first, second) => first - second)[values.length >> 1];
}

/** Cuts a list wherever an item does not go with the stretch before it. */
export function stretchesOf<Item>(
  items: Item[],
  goesOn: (last: Item, item: Item, stretch: Item[]) => boolean,
): Item[][] {
  const stretches: Item[][] = [];
  for (const item of items) {
    const stretch = stretches.at(-1);
    if (stretch && goesOn(stretch.at(-1) as Item, item, stretch)) stretch.push(item);
    else stretches.push([item]);
  }
  return stretches;
}

/** OCR only estimates the size of type, so what is near the usual size is taken to be that. */
export function withEvenSizes(runs: Run[]): Run[] {
  const usual = median(runs.map(({ size }) => size)) ?? 0;
  return runs.map((run) => (Math.abs(run.size / usual - 0.95) < 0.27 ? runOf({ ...run, size: usual }, run) : run));
}
