import { extname } from "node:path";
import { isMeantAsUrl, isUrl, shown, tidy } from "./url-list-cells.ts";
import { type Row, RowFault, sampleRows } from "./url-list-rows.ts";

export interface Layout {
  /** Null for a plain list, with one URL a line. */
  delimiter: string | null;
  /** What lies above it is a title. */
  header: Row | undefined;
  urlColumn: number;
  /** The number of cells in the first row with a URL. */
  width: number;
}

/** The sample as it reads with one delimiter. */
interface Reading extends Layout {
  /** The rows that hold a URL. */
  body: Row[];
}

const DELIMITERS = ["\t", ";", ",", "|"];
const URL_HEADING = /^(?:\w+[ ._-])?(?:urls?|uri|links?|address(?:es)?|href|loc|websites?)$/i;

/** Tells from the first lines of a file how it is laid out. */
export function layoutOf(sample: string, path: string, column: string | undefined): Layout {
  const declared = /^"?sep=(.)"?[\r\n]/i.exec(sample)?.[1];
  const namedCsv = extname(path).toLowerCase() === ".csv";
  const [table] = (declared ? [declared] : DELIMITERS)
    .map((delimiter) => readingOf(sample, delimiter, column))
    .filter((reading) => declared || isTable(reading, namedCsv))
    .sort((a, b) => fitOf(b) - fitOf(a));
  const { delimiter, header, urlColumn, width } = table ?? readingOf(sample, null, column);

  if (column !== undefined && columnNamed(header, column) < 0) {
    const names = header?.cells.filter(Boolean).map(shown).join(", ");
    const mend = names ? `Its columns are ${names}.` : "Add a header row, or leave out `column`.";
    throw new RowFault(header?.line ?? 1, `no column is named ${shown(column)}. ${mend}`);
  }
  return { delimiter, header: header && { ...header, cells: distinct(header.cells) }, urlColumn, width };
}

function readingOf(sample: string, delimiter: string | null, column: string | undefined): Reading {
  const rows = sampleRows(sample, delimiter);
  const holdsUrl = rows.some(({ cells }) => cells.some(isUrl)) ? isUrl : isMeantAsUrl;
  const body = rows.filter(({ cells }) => cells.some(holdsUrl));
  const [first] = body;
  const above = rows.filter(({ line }) => !first || line < first.line);
  const firstUrlColumn = first?.cells.findIndex(holdsUrl) ?? 0;

  const chosen = column === undefined ? undefined : above.findLast((row) => columnNamed(row, column) >= 0);
  const header = chosen ?? headerOf(above, firstUrlColumn);
  const namedColumn = columnNamed(header, column ?? "url");
  const urlColumn = namedColumn < 0 ? firstUrlColumn : namedColumn;
  return { delimiter, header, urlColumn, width: first?.cells.length ?? 1, body };
}

/** Of the rows that give the URLs' column a name: one that has others too, then one that says "URL", then the fullest. */
function headerOf(above: Row[], urlColumn: number): Row | undefined {
  const nameOf = (row: Row) => row.cells[urlColumn] ?? "";
  const saysUrl = (row: Row) => URL_HEADING.test(nameOf(row));
  const rankOf = (row: Row) => (filled(row) > 1 ? 2 : 0) + (saysUrl(row) ? 1 : 0);
  return above
    .filter((row) => saysUrl(row) || (filled(row) > 1 && nameOf(row) && !isMeantAsUrl(nameOf(row))))
    .sort((a, b) => rankOf(a) - rankOf(b) || filled(a) - filled(b))
    .at(-1);
}

/** A URL may hold commas and semicolons, so it takes more than finding one to split a line there. */
function isTable({ delimiter, header, urlColumn, body }: Reading, namedCsv: boolean): boolean {
  const split = body.filter((row) => filled(row) > 1);
  const wide = body.filter(({ cells }) => cells.length > 1);
  if (header && header.cells.length > 1) {
    // Else it is a title with a comma in it, above a plain list.
    return URL_HEADING.test(header.cells[urlColumn] ?? "") || wide.length > body.length / 2;
  }
  if (split.length === 0) return false;
  if (delimiter === "\t" || urlColumn > 0) return true;
  if (wide.length < body.length) return false;
  if (split.some(({ cells }) => cells.slice(1).some((cell) => /\s/.test(cell) || isUrl(cell)))) return true;
  return namedCsv && !header && new Set(body.map(({ cells }) => cells.length)).size === 1;
}

/** The right delimiter finds a header, and rows of its width. */
function fitOf({ header, width, body }: Reading): number {
  const even = body.filter(({ cells }) => cells.length === (header?.cells.length ?? width)).length;
  return (header ? 2 : 0) + even / (body.length || 1);
}

function columnNamed(header: Row | undefined, name: string): number {
  const wanted = tidy(name).toLowerCase();
  return header?.cells.findIndex((cell) => cell.toLowerCase() === wanted) ?? -1;
}

/** A second "note" becomes "note 2", so that neither cell is lost. */
function distinct(names: string[]): string[] {
  const counts = new Map<string, number>();
  return names.map((name) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return name && count > 1 ? `${name} ${count}` : name;
  });
}

function filled({ cells }: Row): number {
  return cells.filter(Boolean).length;
}
