import type { Counts } from "../../model/counts.ts";
import type { Probe, RequestKind } from "../../model/request.ts";
import type { JsonObject } from "../../util/json.ts";
import { bigint, boolean, bytea, integer, json, oneOf, text, timestamptz, tsvector, uuid } from "./columns.ts";
import { traitColumns } from "./traits.ts";

/** A preview's record, which is stored nowhere else. */
export type Draft = { id: string; data: JsonObject };

const history = {
  output: bigint.nullable,
  release: integer,
  record: uuid,
  version: uuid.nullable,
  isSilent: boolean.defaulted,
  ordinal: integer.nullable,
};

/** For reading only. */
export const recordViews = {
  published_history: history,
  released: { record: uuid, source: text, kind: text, id: text, version: uuid, output: bigint },
  changes: {
    release: integer,
    record: uuid,
    kind: text,
    id: text,
    before: uuid.nullable,
    after: uuid.nullable,
    ordinal: integer,
  },
};

export const recordTables = {
  record_versions: {
    record: uuid,
    version: uuid,
    data: json<JsonObject>(),
    firstRun: integer,
    firstSeenAt: timestamptz,
    cites: bytea.nullable,
  },
  records: {
    output: bigint,
    record: uuid,
    version: uuid,
    source: text,
    kind: text,
    id: text,
  },
  outputs: {
    id: bigint.defaulted,
    fetchedAt: timestamptz,
    run: integer,
    status: integer,
    page: uuid,
    digest: uuid.nullable,
    inputKey: uuid.nullable,
    memo: text.nullable,
    usage: text.nullable,
    sha256: bytea,
    url: text,
    engine: text,
  },
  observations: {
    output: bigint,
    record: uuid,
    version: uuid,
    isLive: boolean.defaulted,
    kind: text,
    draft: json<Draft>().nullable,
  },
  citations: {
    output: bigint,
    run: integer,
    page: uuid,
    landedKey: uuid.nullable,
    probe: oneOf<Probe>().nullable,
  },
  releases: {
    id: integer.defaulted,
    source: text,
    run: integer.nullable,
    paramsKey: uuid.nullable,
    forced: boolean,
    counts: json<Counts>(),
    releasedAt: timestamptz.defaulted,
    restores: integer.nullable,
    restoresRun: integer.nullable,
    added: bigint.defaulted,
    changed: bigint.defaulted,
    removed: bigint.defaulted,
  },
  history,
  known_pages: {
    output: bigint.nullable,
    fetchedAt: timestamptz.nullable,
    lostSince: timestamptz.nullable,
    lostRuns: integer.defaulted,
    run: integer.nullable,
    status: integer.nullable,
    priority: integer,
    depth: integer,
    collection: uuid,
    responseKey: uuid,
    key: uuid,
    parent: uuid.nullable,
    isStale: boolean.defaulted,
    isAwaited: boolean.defaulted,
    kind: oneOf<RequestKind>(),
    url: text,
    details: text,
    landedUrl: text.nullable,
    engine: text.nullable,
    sha256: bytea.nullable,
    ...traitColumns,
  },
  verdicts: {
    run: integer,
    record: uuid,
    page: uuid.nullable,
    verdict: text,
    reason: text,
  },
  doubts: {
    record: uuid,
    collection: uuid,
    page: uuid.nullable,
    verdict: text,
    reason: text.defaulted,
    since: timestamptz.defaulted,
    runs: integer.defaulted,
    accepted: boolean.defaulted,
  },
  search_index: {
    record: uuid,
    version: uuid,
    part: integer,
    source: text,
    stemmer: text,
    words: tsvector,
    exact: text.array.nullable,
  },
  search_marks: {
    source: text,
    release: integer,
    stemmers: text.array,
  },
  subscriptions: {
    id: integer.defaulted,
    source: text,
    paramsKey: uuid,
    name: text,
    release: integer,
    ordinal: integer,
  },
};
