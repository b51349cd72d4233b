import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import { getBOMEncoding } from "@exodus/bytes/encoding.js";
import { codeOf, messageOf, UsageError } from "../../util/errors.ts";
import { type ListedUrl, listedIn } from "./url-list-entry.ts";
import { layoutOf } from "./url-list-layout.ts";
import { RowFault, SAVE_AS, streamRows } from "./url-list-rows.ts";

const SAMPLE_CHARACTERS = 32 * 1024;

/**
 * Streams the URLs of a text or CSV file. Blank lines, comments, titles and footers are passed over; whatever looks
 * meant as a URL and is not one ends the reading with a UsageError.
 */
export async function* readUrlList(
  path: string,
  { column }: { column?: string | undefined } = {},
): AsyncIterable<ListedUrl> {
  const pieces = textOf(path);
  let found = false;
  try {
    const { sample, text } = await peek(pieces);
    const layout = layoutOf(sample, path, column);
    for await (const row of streamRows(text, layout.delimiter, layout.width)) {
      if (row.line <= (layout.header?.line ?? 0)) continue;
      const listed = listedIn(row, layout, column !== undefined);
      found ||= listed !== null;
      if (listed) yield listed;
    }
  } catch (error) {
    throw error instanceof RowFault ? new UsageError(`${path}, line ${error.line}: ${error.message}`) : error;
  } finally {
    await pieces.return();
  }
  if (!found) throw new UsageError(`${path} holds no URL. List one a line, each starting with https:// or http://.`);
}

async function* textOf(path: string): AsyncGenerator<string, void> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    for await (const bytes of createReadStream(path)) {
      decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? "utf-8");
      const text = decoder.decode(bytes, { stream: true });
      if (text.includes("\0"))
        throw new UsageError(`${path} holds NUL bytes, as an .xlsx workbook does and text does not. ${SAVE_AS}`);
      yield text;
    }
    yield decoder?.decode() ?? "";
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const cause = codeOf(error) === "ENOENT" ? `there is no file ${resolve(path)}` : messageOf(error);
    throw new UsageError(`Cannot read the URL list ${path}: ${cause}. Give the path of a text or CSV file.`);
  }
}

/** Reads ahead without opening the file twice, as it may be a pipe. `text` is still the whole of it. */
async function peek(pieces: AsyncGenerator<string, void>): Promise<{ sample: string; text: AsyncIterable<string> }> {
  let start = "";
  let ended = false;
  while (!ended && start.length < SAMPLE_CHARACTERS) {
    const piece = await pieces.next();
    if (piece.done) ended = true;
    else start += piece.value;
  }
  async function* text() {
    yield start;
    yield* pieces;
  }
  const wholeLines = start.slice(0, Math.max(start.lastIndexOf("\n"), start.lastIndexOf("\r")) + 1);
  return { sample: ended ? start : wholeLines, text: text() };
}
