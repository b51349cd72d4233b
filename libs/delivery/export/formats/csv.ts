import { stringify } from "csv-stringify/sync";
import { columnsFor, type TableWriter } from "../columns.ts";
import { fieldsOfAllKinds } from "../fields.ts";
import type { Format } from "../format.ts";

// Wider than csv-stringify's own rule: some spreadsheets trim a cell before they look at its first character.
const FORMULA_START = /^(?:[\t\r]|[\s\p{Cc}]*[=+\-@＝＋－＠])/u;
const NEGATIVE_NUMBER = /^-\d+(?:\.\d+)?$/;
// Quotes tell an empty text from a missing value, and hold a cell together for readers that guess the delimiter.
const OPTIONS = { quoted_match: /^$|[;\t]/ };

export const writeCsv: TableWriter = async function* (rows, columnsOf) {
  const columns = columnsOf(asPlainText);
  yield stringify([columns.map(({ name }) => asPlainText(name))], OPTIONS);
  for await (const row of rows) yield stringify([columns.map((column) => cellFor(column.valueIn(row)))], OPTIONS);
};

export const csv: Format = {
  isText: true,
  needsFields: true,
  write: (records, { fields, hasUsage }) =>
    writeCsv(records, (fold) => columnsFor(fieldsOfAllKinds(fields), fold, hasUsage)),
};

function cellFor(value: unknown): string | null {
  if (value === null) return null;
  return typeof value === "string" ? asPlainText(value) : JSON.stringify(value);
}

function asPlainText(text: string): string {
  return FORMULA_START.test(text) && !NEGATIVE_NUMBER.test(text) ? `'${text}` : text;
}
