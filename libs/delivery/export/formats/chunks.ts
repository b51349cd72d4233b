import { linker } from "../../../extract/content/anchors.ts";
import { chunkMarkdown } from "../../../extract/content/chunks.ts";
import type { ExportedRecord, Revision } from "../../../model/exported-record.ts";
import { digest } from "../../../util/digest.ts";
import type { Format } from "../format.ts";
import { oneLine } from "./json.ts";

const DEFAULT_CHUNK_SIZE = 2000;
const PROSE_FIELDS = ["markdown", "text", "content", "body"];

type Data = ExportedRecord["data"];

/** A record with no prose is read as a list of its fields. */
function markdownOf(data: Data): string {
  const prose = PROSE_FIELDS.map((field) => data[field]).find((value) => typeof value === "string");
  if (prose !== undefined) return prose;
  const filled = Object.entries(data).filter(([, value]) => value !== null);
  return filled
    .map(([name, value]) => `- ${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`)
    .join("\n");
}

function chunksOf({ kind, id, provenance }: ExportedRecord, data: Data, maxCharacters: number) {
  const title = typeof data.title === "string" ? data.title : null;
  const record = digest(provenance.source, kind, id).slice(0, 16);
  const chunks = chunkMarkdown(markdownOf(data), { maxCharacters });
  const linkTo = linker(provenance.url, data.anchors);
  return new Map(
    chunks.map(({ key, headings, text, offset }) => [
      `${record}-${key}`,
      { text, title, headings, link: linkTo(offset) },
    ]),
  );
}

function* linesOf(record: ExportedRecord | Revision, size: number): Generator<object> {
  const { kind, id: recordId, provenance } = record;
  const origin = { url: provenance.url, record: { kind, id: recordId }, provenance };
  const now = chunksOf(record, record.data, size);
  if (!("before" in record)) {
    for (const [id, chunk] of now) yield { id, ...chunk, ...origin };
    return;
  }
  const before = chunksOf(record, record.before ?? {}, size);
  for (const id of before.keys()) if (!now.has(id)) yield { change: "removed", id, ...origin };
  for (const [id, chunk] of now) {
    if (JSON.stringify(chunk) !== JSON.stringify(before.get(id)))
      yield { change: before.has(id) ? "changed" : "added", id, ...chunk, ...origin };
  }
}

/** JSON Lines of pieces for retrieval. Of a revision, only those that differ. */
export const chunks: Format = {
  isText: true,
  async *write(records, { chunkSize = DEFAULT_CHUNK_SIZE }) {
    for await (const record of records) for (const line of linesOf(record, chunkSize)) yield `${oneLine(line)}\n`;
  },
};
