import { pipeline } from "node:stream/promises";
import { CsvError, type Options, parse } from "csv-parse";
import { parse as parseWhole } from "csv-parse/sync";
import { tidy } from "./url-list-cells.ts";

/** A record, and the line on which it starts. A line of a plain list is one cell. */
export interface Row {
  line: number;
  cells: string[];
}

/** Its message names the value and the mend. */
export class RowFault extends Error {
  override name = "RowFault";

  constructor(
    readonly line: number,
    message: string,
  ) {
    super(message);
  }
}

export const SAVE_AS = 'Save it as "CSV UTF-8" or as UTF-8 text.';

const MAX_ROW_BYTES = 1024 * 1024;

/** The rows that a guess at the delimiter finds in a sample, which may end anywhere. */
export function sampleRows(sample: string, delimiter: string | null): Row[] {
  const records: string[][] = parseWhole(sample, { ...optionsFor(delimiter), skip_records_with_error: true });
  return records.map(rowMaker(delimiter)).filter((row) => !isComment(row));
}

/** Every row, comments too. `width` is how many cells most rows have. */
export async function* streamRows(
  text: AsyncIterable<string>,
  delimiter: string | null,
  width: number,
): AsyncIterable<Row> {
  const toRow = rowMaker(delimiter);
  const parser = parse({
    ...optionsFor(delimiter),
    // A thrown fault would overtake the records before it, and so could not be given its line.
    skip_records_with_error: true,
    on_skip: (fault) => void parser.push(fault),
    from: 2,
  });
  // A record that is not as wide as the first takes five times as long, so the first must not be a title.
  parser.write(`${delimiter?.repeat(width - 1) ?? ""}\n`);
  // A fault in reading destroys the parser, and so comes out of the loop below.
  pipeline(text, parser).catch(() => {});
  for await (const record of parser) {
    if (record instanceof CsvError) throw new RowFault(toRow([]).line, explain(record));
    yield toRow(record);
  }
}

function optionsFor(delimiter: string | null): Options {
  return {
    delimiter: delimiter ?? "\0",
    quote: delimiter !== null,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    relax_quotes: true,
    trim: delimiter !== null,
    max_record_size: MAX_ROW_BYTES,
  };
}

function explain({ code }: CsvError): string {
  return code === "CSV_MAX_RECORD_SIZE"
    ? "the row is longer than the limit of 1 MiB. Close any open quote, and give each URL a line of its own."
    : "a quote is not closed at the end of its cell. Close it, and double any quote within the cell.";
}

/** Returns a function that must be given every record, in order, since it counts lines. */
function rowMaker(delimiter: string | null): (record: string[]) => Row {
  let nextLine = 1;
  return (record) => {
    const line = nextLine++;
    for (const cell of record) nextLine += cell.match(/\r\n?|\n/g)?.length ?? 0;
    return { line, cells: record.map(delimiter === null ? loneCell : tidy) };
  };
}

/** Beside its one value, a line may have a comment, quotes, and the empty cells of the sheet that it came from. */
function loneCell(line: string): string {
  const cell = /[^\s,;](?:.*[^\s,;])?/s.exec(line.split(/\s#/, 1)[0] ?? "")?.[0] ?? "";
  return tidy(/^(["'])(.*)\1$/.exec(cell)?.[2] ?? cell);
}

/** A lone `#` may head a column, and `#12` or `#N/A` may stand in one. */
export function isComment({ cells: [first = ""] }: Row): boolean {
  return /^#(?!\d*$|N\/A$)/.test(first);
}
