import { unicodeEscape } from "../../../util/printable.ts";
import type { Format } from "../format.ts";

export const jsonl: Format<object> = {
  isText: true,
  async *write(records) {
    for await (const record of records) yield `${oneLine(record)}\n`;
  },
};

export const json: Format<object> = {
  isText: true,
  async *write(records) {
    let isEmpty = true;
    for await (const record of records) {
      yield `${isEmpty ? "[" : ","}\n${oneLine(record)}`;
      isEmpty = false;
    }
    yield isEmpty ? "[]\n" : "\n]\n";
  },
};

/** Also escapes the characters that JSON allows but that some readers take for the end of a line. */
export function oneLine(record: object): string {
  return JSON.stringify(record).replace(/[\x85\u2028\u2029]/g, unicodeEscape);
}
