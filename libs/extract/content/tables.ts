import { type Box, boxesIn, isBox, isHeading, type Part } from "./outline.ts";

/** Spans and ragged rows let a few bytes describe a huge grid. */
const MAX_SLOTS_PER_CELL = 20;
/** A cell with more prose than this is a column of the page. */
const MAX_CELL_PROSE = 1000;

const isCell = ({ name }: Box): boolean => name === "td" || name === "th";
/** A table made of roles may leave out the row around its header. */
const isRow = (box: Box): boolean => box.name === "tr" || box.children.some((child) => isBox(child) && isCell(child));

/** It may also wrap its cells, and give some no role. */
function cellsOf(row: Box): Box[] {
  return row.children.filter(isBox).flatMap((child) => {
    if (isCell(child)) return child;
    return boxesIn(child, isCell).length > 0 ? cellsOf(child) : child.length > 0 ? child : [];
  });
}

/** A grid with pinned columns has each row in several pieces, of one index. */
function rowsOf(table: Box): Box[][] {
  const rows = new Map<Box | string, Box[]>();
  for (const row of boxesIn(table, isRow)) {
    const key = row.attribs["aria-rowindex"] ?? row;
    const cells = rows.get(key) ?? [];
    for (const cell of cellsOf(row)) cells.push(cell);
    if (cells.length > 0) rows.set(key, cells);
  }
  return [...rows.values()];
}

/** What a table holds outside its rows, such as its caption. */
export function captionsOf(table: Box): Part[] {
  return table.children.flatMap((child) => {
    if (!isBox(child) || child.name === "caption") return child;
    return isRow(child) ? [] : boxesIn(child, isRow).length > 0 ? captionsOf(child) : child;
  });
}

/** Code and tables of data, which rules made for prose must leave whole. */
export function isData(box: Box): boolean {
  return box.name === "pre" || (box.name === "table" && isDataTable(box));
}

/** Whether a table holds data, as opposed to laying out a page or numbering the lines of code. */
export function isDataTable(table: Box): boolean {
  if (table.attribs.role === "presentation") return false;
  const rows = rowsOf(table);
  const cells = rows.flat();
  if (!rows.some((row) => row.length > 1)) return false;
  if (table.children.some((child) => isBox(child) && isCell(child))) return false;
  if (cells.some(({ name }) => name === "th")) return true;
  const isStructure = (box: Box) => box.name === "table" || box.name === "pre" || isHeading(box);
  return rows.length > 1 && !cells.some((cell) => cell.proseLength > MAX_CELL_PROSE) && !boxesIn(table, isStructure)[0];
}

/** The cells in their columns, with gaps where one spans. Null if the grid would be mostly gaps. */
export function gridOf(table: Box): (Box | undefined)[][] | null {
  const rows = rowsOf(table);
  const maxWidth = (MAX_SLOTS_PER_CELL * rows.flat().length) / rows.length;
  /** For each column, the first row that no cell from above reaches. */
  const freeFrom: number[] = [];
  const grid: (Box | undefined)[][] = [];
  for (const [index, cells] of rows.entries()) {
    const slots: (Box | undefined)[] = [];
    let column = 0;
    for (const cell of cells) {
      const { attribs } = cell;
      column = Math.max(column, countOf(attribs["aria-colindex"]) - 1);
      while ((freeFrom[column] ?? 0) > index) column++;
      slots[column] = cell;
      const end = column + countOf(attribs.colspan ?? attribs["aria-colspan"]);
      if (end > maxWidth) return null;
      for (; column < end; column++) freeFrom[column] = index + countOf(attribs.rowspan ?? attribs["aria-rowspan"]);
    }
    grid.push(slots);
  }
  const width = grid.reduce((widest, slots) => Math.max(widest, slots.length), 0);
  return grid.map((slots) => Array.from({ length: width }, (_, column) => slots[column]));
}

function countOf(written = ""): number {
  return Math.max(1, Number.parseInt(written, 10) || 1);
}
