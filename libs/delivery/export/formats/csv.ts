import { stringify } from "csv-stringify/sync";
import { columnsFor } from "../columns.ts";
import { fieldsOfAllKinds } from "../fields.ts";
import type { Format } from "../format.ts";

// Wider than csv-stringify's own rule: some spreadsheets trim a cell before they look at its first character.
const FORMULA_START = /^(?:[\t\r]|[\s\p{Cc}]*[=+\-@＝＋－＠])/u;
const NEGATIVE_NUMBER = /^-\d+(?:\.\d+)?$/;
// Quotes tell an empty text from a missing value, and hold a cell together for readers that guess the delimiter.
const OPTIONS = { quoted_match: /^$|[;\t]/ };

export const csv: Format = {
  isText: true,
  needsFields: true,
  async *write(records, { fields, hasUsage }) {
    const columns = columnsFor(fieldsOfAllKinds(fields), asPlainText, hasUsage);
    yield stringify([columns.map(({ name }) => asPlainText(name))], OPTIONS);
    for await (const record of records) {
      yield stringify([columns.map((column) => cellFor(column.valueIn(record)))], OPTIONS);
    }
  },
};

function cellFor(value: unknown): string | null {
  if (value === null) return null;
  return typeof value === "string" ? asPlainText(value) : JSON.stringify(value);
}

function asPlainText(text: string): string {
  return FORMULA_START.test(text) && !NEGATIVE_NUMBER.test(text) ? `'${text}` : text;
}
