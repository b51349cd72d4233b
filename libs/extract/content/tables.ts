import { type Box, boxesIn, isBox, isHeading } from "./outline.ts";

/** Spans and ragged rows let a few bytes describe a huge grid. */
const MAX_SLOTS_PER_CELL = 20;
/** A cell with more prose than this is a column of the page. */
const MAX_CELL_PROSE = 1000;

function rowsOf(table: Box): Box[][] {
  return boxesIn(table, ({ name }) => name === "tr")
    .map((row) => row.children.filter(isBox).filter(({ name }) => name === "td" || name === "th"))
    .filter((cells) => cells.length > 0);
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
      while ((freeFrom[column] ?? 0) > index) column++;
      slots[column] = cell;
      const end = column + spanOf(cell.attribs.colspan);
      if (end > maxWidth) return null;
      for (; column < end; column++) freeFrom[column] = index + spanOf(cell.attribs.rowspan);
    }
    grid.push(slots);
  }
  const width = grid.reduce((widest, slots) => Math.max(widest, slots.length), 0);
  return grid.map((slots) => Array.from({ length: width }, (_, column) => slots[column]));
}

function spanOf(written = ""): number {
  return Math.max(1, Number.parseInt(written, 10) || 1);
}
