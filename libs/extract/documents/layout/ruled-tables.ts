/** Tables whose cells are drawn with lines. */

import { groupBy } from "../../../util/group-by.ts";
import { linesOf } from "./lines.ts";
import { boundsOf, type Cells, coverOf, type Rectangle, type Run, type Sheet, stretchesOf } from "./sheet.ts";

/** A line at `at` on one axis, which reaches from `left` to `right` on the other. */
interface Rule {
  at: number;
  left: number;
  right: number;
}

interface Grid {
  across: Rule[];
  down: Rule[];
}

/** Lines within this many points of each other are one, or touch. */
const SLACK = 3;
/** More are a drawing. */
const MAX_RULES = 600;
/** A box with more is a frame around a part of the page. */
const MAX_CELL_LENGTH = 1200;

/** The sheet's runs, with one in place of each ruled table. */
export function withRuledTables({ runs, rules }: Sheet, isMirrored: boolean): Run[] {
  let free = runs;
  for (const grid of gridsOf(rules)) {
    const [xs, ys] = [edgesOf(grid.down, grid.across), edgesOf(grid.across, grid.down)];
    if (xs.length < 3 || ys.length < 3) continue;
    const isInside = (run: Run) => slotOf(xs, (run.left + run.right) / 2) >= 0 && slotOf(ys, middleOf(run)) >= 0;
    const inside = free.filter((run) => !run.table && isInside(run));
    const table = cellsOf(inside, grid, { xs, ys }, isMirrored);
    const [first] = inside;
    if (!table || !first) continue;
    const bounds = boundsOf(inside);
    free = free.filter((run) => run.table || !isInside(run));
    free.push({ ...first, ...bounds, baseline: bounds.top + first.size, text: "", table });
  }
  return free;
}

function middleOf({ top, bottom }: Rectangle): number {
  return (top + bottom) / 2;
}

function slotOf(edges: number[], position: number): number {
  return Math.max(-1, edges.findIndex((edge) => edge > position) - 1);
}

/** Joins the pieces in which lines are drawn. */
function joined(pieces: Rule[]): Rule[] {
  const sorted = pieces.sort((first, second) => first.at - second.at);
  return stretchesOf(sorted, (_, piece, [first]) => piece.at - (first?.at ?? 0) <= SLACK).flatMap((level) =>
    coverOf(level, SLACK).map((span) => ({ ...span, at: level[0]?.at ?? 0 })),
  );
}

function reaches({ left, right }: Rule, position: number): boolean {
  return position >= left - SLACK && position <= right + SLACK;
}

/** The sets of lines that touch. */
function gridsOf(rules: Rectangle[]): Grid[] {
  const isAcross = ({ left, right, top, bottom }: Rectangle) => right - left > bottom - top;
  const across = joined(rules.filter(isAcross).map((rule) => ({ ...rule, at: middleOf(rule) })));
  const down = joined(
    rules
      .filter((rule) => !isAcross(rule))
      .map(({ left, right, top, bottom }) => ({ at: (left + right) / 2, left: top, right: bottom })),
  );
  if (across.length + down.length > MAX_RULES) return [];
  const [unusedAcross, unusedDown] = [new Set(across), new Set(down)];
  const take = (unused: Set<Rule>, by: Rule) =>
    [...unused].filter((rule) => reaches(rule, by.at) && reaches(by, rule.at) && unused.delete(rule));
  const grids: Grid[] = [];
  for (const seed of unusedDown) {
    unusedDown.delete(seed);
    const grid: Grid = { across: [], down: [seed] };
    for (const rule of grid.down) {
      for (const crossing of take(unusedAcross, rule)) {
        grid.across.push(crossing);
        grid.down.push(...take(unusedDown, crossing));
      }
    }
    if (grid.across.length > 0) grids.push(grid);
  }
  return grids;
}

/** Where the rows or the columns part. A table with no outer border ends where the crossing lines do. */
function edgesOf(rules: Rule[], crossing: Rule[]): number[] {
  const ends = [Math.min(...crossing.map(({ left }) => left)), Math.max(...crossing.map(({ right }) => right))];
  const sorted = [...rules.map(({ at }) => at), ...ends].sort((first, second) => first - second);
  return stretchesOf(sorted, (last, edge) => edge - last <= SLACK).map(([edge = 0]) => edge);
}

function cellsOf(
  runs: Run[],
  grid: Grid,
  { xs, ys }: Record<"xs" | "ys", number[]>,
  isMirrored: boolean,
): Cells | undefined {
  const isDrawn = (rules: Rule[], at = 0, position = 0) =>
    rules.some((rule) => Math.abs(rule.at - at) <= 2 * SLACK && position >= rule.left && position <= rule.right);
  const width = xs.length - 1;
  // The text of a cell that spans rows or columns goes in its first.
  const slots = groupBy(runs, (run) => {
    const [x, y] = [(run.left + run.right) / 2, middleOf(run)];
    let [column, row] = [slotOf(xs, x), slotOf(ys, y)];
    while (column > 0 && !isDrawn(grid.down, xs[column], y)) column--;
    while (row > 0 && !isDrawn(grid.across, ys[row], x)) row--;
    return row * width + column;
  });
  const used = (indexOf: (slot: number) => number) =>
    [...new Set([...slots.keys()].map(indexOf))].sort((a, b) => a - b);
  const [rows, columns] = [used((slot) => Math.floor(slot / width)), used((slot) => slot % width)];
  if (rows.length < 2 || columns.length < 2 || slots.size < Math.max(3, (rows.length * columns.length) / 5))
    return undefined;
  const lines = rows.map((row) => columns.map((column) => linesOf(slots.get(row * width + column) ?? [], isMirrored)));
  // Where lines part only the head from the body, or only groups of columns, the text's own alignment tells more.
  const holdsRows = lines.some((cells) => {
    const stacked = cells.filter((cell) => cell.length >= 2 && cell.length === cells[0]?.length);
    const areFigures = stacked.some((cell) => cell.every(({ text }) => /^[^\p{L}]*\d[^\p{L}]*$/u.test(text)));
    return stacked.length >= 2 && (areFigures || (rows.length <= 3 && (cells[0]?.length ?? 0) >= 4));
  });
  const cells = lines.map((row) => row.map((cell) => cell.map(({ text }) => text)));
  return holdsRows || cells.flat().some((cell) => cell.join("").length > MAX_CELL_LENGTH) ? undefined : cells;
}
