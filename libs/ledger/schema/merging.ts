import { bigint, text, uuid } from "./columns.ts";

export const mergingTables = {
  parts: {
    output: bigint,
    record: uuid,
    kind: text,
    id: text,
    data: text,
  },
  merged_versions: {
    record: uuid,
    version: uuid,
    collection: uuid,
    parts: text,
    usage: text.nullable,
  },
};
