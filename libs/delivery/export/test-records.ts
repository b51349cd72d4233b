// Records and stored bodies for the export tests.
import { Readable } from "node:stream";
import { DamagedError } from "../../backends/store/store.ts";
import type { ExportedRecord, Provenance } from "../../model/exported-record.ts";
import { sha256 } from "../../util/digest.ts";
import type { ExportInput } from "./format.ts";

const bodies = new Map<string, Buffer>();

/** Makes a body available to `inputOf`, and returns the checksum that it is stored under. */
export function stored(body: Buffer, checksum = sha256(body)): string {
  bodies.set(checksum, body);
  return checksum;
}

export function record(
  id: string,
  data: Record<string, unknown>,
  { kind = "product", ...provenance }: Partial<Provenance & { kind: string }> = {},
): ExportedRecord {
  const usual = {
    source: "shop",
    run: "run-1",
    url: `http://shop.test/${id}`,
    status: 200,
    fetchedAt: "2026-12-31T04:41:36Z",
    sha256: stored(Buffer.from("<p>A page")),
    engine: "http",
    parserVersion: "p1",
    creelVersion: "0.1.0",
    license: { name: "CC BY 4.0" },
  };
  return { kind, id, data, provenance: { ...usual, ...provenance } };
}

export function inputOf(records: Iterable<ExportedRecord> | AsyncIterable<ExportedRecord>): ExportInput {
  return {
    source: "shop",
    release: "run-1",
    records: (async function* () {
      yield* records;
    })(),
    async openBody(checksum) {
      const body = bodies.get(checksum);
      if (!body) throw new DamagedError(`${checksum} is missing from the store`);
      const response = { request: { method: "GET", headers: {} } };
      return { headers: { "content-type": "text/html" }, response, size: body.length, body: Readable.from([body]) };
    },
  };
}
