// `--help` loads this file, so it imports nothing.
export const FORMAT_NAMES = ["jsonl", "json", "csv", "parquet", "sqlite", "warc", "chunks", "files"] as const;

export type FormatName = (typeof FORMAT_NAMES)[number];
