import type { Usage } from "./usage.ts";

export interface License {
  name: string;
  url?: string;
  attribution?: string;
}

export interface Provenance {
  source: string;
  /** The latest run that saw the record. */
  run: string;
  url: string;
  status: number;
  fetchedAt: string;
  /** Of the response body, after content decoding. */
  sha256: string;
  engine: string;
  parserVersion: string;
  creelVersion: string;
  license: License | null;
  /** What the site says of the page's use. Absent where it says nothing. */
  usage?: Usage | undefined;
}

/** A record that has changed, with its data as it was. That of a removed record is now empty. */
export interface Revision extends ExportedRecord {
  before: ExportedRecord["data"] | null;
}

export interface ExportedRecord {
  kind: string;
  id: string;
  data: Record<string, unknown>;
  provenance: Provenance;
}
