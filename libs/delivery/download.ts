/** An export as the answer to a request. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Change } from "../model/change.ts";
import { type CHANGE_FORMAT_NAMES, DOWNLOADS } from "../model/format-names.ts";
import type { Backends } from "../pipeline/backends.ts";
import { peek } from "../util/peek.ts";
import { citedBodies } from "./cited-bodies.ts";
import { changeFormat } from "./export/change-formats.ts";
import { type ChangesInput, type ExportInput, exportToStream, noBody } from "./export/export.ts";
import { FORMATS } from "./export/plan.ts";

export interface Download {
  headers: Record<string, string>;
  chunks: AsyncIterable<Uint8Array>;
}

/**
 * A refusal in this time is an error that the caller can read. A table's columns take longer to learn from many records,
 * and the answer then begins without its first byte, so that a browser shows the download and no proxy gives up.
 */
const AWAIT_FIRST_BYTE_MS = 1000;

async function download(stem: string, format: keyof typeof DOWNLOADS, bytes: AsyncIterable<Buffer>): Promise<Download> {
  const [extension, mediaType] = DOWNLOADS[format];
  const { create } = await import("content-disposition");
  const begun = peek(bytes);
  await Promise.race([begun, sleep(AWAIT_FIRST_BYTE_MS, undefined, { ref: false })]);
  async function* chunks() {
    yield* (await begun).all;
  }
  return {
    headers: {
      "content-type": mediaType,
      "content-disposition": create(`${stem}.${extension}`),
      "x-content-type-options": "nosniff",
    },
    chunks: chunks(),
  };
}

export async function downloadRecords(
  backends: Backends,
  records: Omit<ExportInput, "openBody">,
  format: keyof typeof DOWNLOADS,
  label: string,
): Promise<Download> {
  const input = { ...records, openBody: citedBodies(backends, records.source) };
  return download(
    [input.source, label].filter(Boolean).join("-"),
    format,
    exportToStream(input, await FORMATS[format]()),
  );
}

export async function downloadChanges(
  input: ChangesInput,
  format: (typeof CHANGE_FORMAT_NAMES)[number],
  kind: string | undefined,
): Promise<Download> {
  const bytes = exportToStream<Change>(
    { ...input, openBody: noBody },
    await changeFormat(format, input.after !== undefined),
  );
  return download([input.source, kind, "changes"].filter(Boolean).join("-"), format, bytes);
}
