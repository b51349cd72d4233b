import { isMeantAsUrl, isUrl, shown } from "./url-list-cells.ts";
import type { Layout } from "./url-list-layout.ts";
import { isComment, type Row, RowFault, SAVE_AS } from "./url-list-rows.ts";

export interface ListedUrl {
  url: string;
  /** The row's other cells, by the header's names. Empty where there is no header. */
  row: Record<string, string>;
}

const OR_LEAVE_OUT = 'or put "# " at the start of the line.';
/** A query may well hold a list of URLs, though not with spaces between them. */
const SECOND_URL = /(?:^[^?]*[,;|]|\s)https?:\/\//i;

/** What a row below the header lists, or null for a comment, a note or a total. One that is in doubt is a RowFault. */
export function listedIn(row: Row, layout: Layout, columnChosen: boolean): ListedUrl | null {
  const fault = faultOf(row, layout, columnChosen);
  if (fault) throw new RowFault(row.line, fault);
  const { cells } = row;
  const { header, urlColumn } = layout;
  const url = cells[urlColumn] ?? "";
  if (isComment(row) || !isUrl(url)) return null;
  const others = header?.cells.flatMap((name, at) => (name && at !== urlColumn ? [[name, cells[at] ?? ""]] : [])) ?? [];
  const garbled = [url, ...others.flat()].find((text) => text.includes("\uFFFD"));
  if (garbled) throw new RowFault(row.line, `${shown(garbled)} shows that the file is not in UTF-8. ${SAVE_AS}`);
  return { url, row: Object.fromEntries(others) };
}

function faultOf(row: Row, layout: Layout, columnChosen: boolean): string | null {
  if (isComment(row)) return commentFault(row, layout);
  const ofShape = layout.delimiter === null ? lineFault(row) : tableFault(row, layout, columnChosen);
  return ofShape ?? urlFault(row.cells[layout.urlColumn] ?? "");
}

/** A spreadsheet saves a row that starts with a hashtag or a colour just as one that was put out of use by hand. */
function commentFault({ cells }: Row, { urlColumn }: Layout): string | null {
  const [first = ""] = cells;
  if (!/^#+[^#\s]/.test(first) || !isUrl(cells[urlColumn] ?? "")) return null;
  const mend = "To leave the row out, put a space after the #. To keep it, put another column first.";
  return `${shown(first)} may be a cell, or the start of a comment. ${mend}`;
}

function urlFault(cell: string): string | null {
  if (isUrl(cell)) {
    return SECOND_URL.test(cell) ? `${shown(cell)} is not a single URL. Give each URL a line of its own.` : null;
  }
  if (!isMeantAsUrl(cell)) return null;
  const mend = `Write it in full and alone, starting with https:// or http://, ${OR_LEAVE_OUT}`;
  return `${shown(cell)} is not a URL that can be crawled. ${mend}`;
}

/** With no cell to mark where a URL ends, what follows a space or a closing quote may be anything. */
function lineFault({ cells: [text = ""] }: Row): string | null {
  if (!/\s|"[,;]/.test(text) || !isUrl(text)) return null;
  const mend = "Give each URL a line of its own, write a space in it as %20, and start a note with #.";
  return `${shown(text)} is not a single URL. ${mend}`;
}

function tableFault({ cells }: Row, { delimiter, header, urlColumn }: Layout, columnChosen: boolean): string | null {
  const nameOf = (at: number) => (header?.cells[at] ? shown(header.cells[at]) : at + 1);
  const [first = "", second] = cells.filter(Boolean);
  if (!second && !cells[urlColumn] && isMeantAsUrl(first)) {
    return `${shown(first)} is not in column ${nameOf(urlColumn)}. Move it there, ${OR_LEAVE_OUT}`;
  }
  const surplus = header && cells.slice(header.cells.length).find(Boolean);
  if (surplus && cells.some(isUrl)) {
    return `${shown(surplus)} lies beyond the header's last column. Put quotes around a cell that holds "${delimiter}".`;
  }
  const swallowed = cells.find((cell) => holdsRows(cell, delimiter ?? "", urlColumn));
  if (swallowed) return `the quote before ${shown(swallowed)} takes in the rows below. Close it, or take it out.`;

  const other = columnChosen ? -1 : cells.findIndex((cell, at) => at !== urlColumn && isUrl(cell));
  if (other < 0) return null;
  const naming = header ? "Name" : "Add a header row, and name";
  const mend = `${naming} the one to crawl with urlList's \`column\` option, or take the other out.`;
  return `columns ${nameOf(urlColumn)} and ${nameOf(other)} both hold URLs, such as ${shown(cells[other] ?? "")}. ${mend}`;
}

function holdsRows(cell: string, delimiter: string, urlColumn: number): boolean {
  const laterLines = cell.split(/[\r\n]/).slice(1);
  return laterLines.some((line) => line.includes(delimiter) && isUrl(line.split(delimiter)[urlColumn]?.trim() ?? ""));
}
