import type { Element } from "domhandler";
import { CreelError } from "../../util/errors.ts";
import { textOf } from "./text.ts";
import { childElements } from "./tree.ts";

/** A row of a table: the text of each cell under its column's name, or null where the row has no such cell. */
export type TableRow = Record<string, string | null>;

/** HTML's own limit. */
const MAX_COLSPAN = 1000;
/** Spans let a few bytes describe a huge grid. */
const MAX_SLOTS = 2_000_000;

interface Cell {
  text: string;
  isHeading: boolean;
}

interface Row {
  /** A cell that spans is in each slot that it covers. */
  slots: (Cell | undefined)[];
  isInHead: boolean;
}

export function readTable(table: Element): TableRow[] {
  const { rows, width } = layOut(table);
  const headerCount = countHeaderRows(rows);
  const names = columnNames(rows.slice(0, headerCount), width);
  return rows
    .slice(headerCount)
    .map(({ slots }) => Object.fromEntries(names.map((name, column) => [name, slots[column]?.text ?? null])));
}

function layOut(table: Element): { rows: Row[]; width: number } {
  // XHTML may have rows directly in the table.
  const groups = [table, ...childElements(table, "tbody")];
  const sections = [...childElements(table, "thead"), ...groups, ...childElements(table, "tfoot")];
  const height = sections.reduce((sum, section) => sum + childElements(section, "tr").length, 0);
  let width = 0;
  const rows = sections.flatMap((section) => {
    const elements = childElements(section, "tr");
    const grid = elements.map((): Row => ({ slots: [], isInHead: section.name === "thead" }));
    for (const [index, element] of elements.entries()) {
      let column = 0;
      for (const cell of childElements(element, "td", "th")) {
        while (grid[index]?.slots[column]) column++;
        const end = column + Math.min(spanOf(cell.attribs.colspan) || 1, MAX_COLSPAN);
        width = Math.max(width, end);
        if (width * height > MAX_SLOTS) {
          throw new CreelError(`The table has more than ${MAX_SLOTS} cells, spans included. Read it with all("tr").`);
        }
        // A rowspan of 0 reaches the end of the section, and none reaches past it.
        const covered = grid.slice(index, index + (spanOf(cell.attribs.rowspan) || Infinity));
        place({ text: textOf(cell, true), isHeading: cell.name === "th" }, covered, column, end);
        column = end;
      }
    }
    return grid.filter((row) => row.slots.length > 0);
  });
  return { rows, width };
}

function spanOf(written = ""): number {
  const span = Number.parseInt(written, 10);
  return span >= 0 ? span : 1;
}

function place(cell: Cell, rows: Row[], start: number, end: number): void {
  for (const { slots } of rows) {
    for (let column = start; column < end; column++) slots[column] ??= cell;
  }
}

/** The rows of `<thead>`, else the leading rows of `<th>`, in which an empty `<td>` may fill a corner. */
function countHeaderRows(rows: Row[]): number {
  if (rows[0]?.isInHead) return rows.filter((row) => row.isInHead).length;
  const firstOfData = rows.findIndex(
    ({ slots }) => !slots.some((cell) => cell?.isHeading) || slots.some((cell) => cell?.text && !cell.isHeading),
  );
  return firstOfData === -1 ? 1 : firstOfData;
}

function columnNames(header: Row[], width: number): string[] {
  // One cell across the table is a title, not a level of the names.
  const levels = header.filter(({ slots }) => width === 1 || slots[0] !== slots[width - 1]);
  const taken = new Set<string>();
  return Array.from({ length: width }, (_, column) => {
    const texts = new Set(levels.map(({ slots }) => slots[column]?.text).filter(Boolean));
    let name = [...texts].join(" / ") || String(column + 1);
    while (taken.has(name)) name += ` (${column + 1})`;
    taken.add(name);
    return name;
  });
}
