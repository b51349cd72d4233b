import type { Counts } from "../../model/counts.ts";
import type { FailureStage, Probe, RequestKind } from "../../model/request.ts";
import type { PageTraits } from "../../model/results.ts";
import type { Json } from "../../util/json.ts";
import { bigint, boolean, integer, json, oneOf, text, timestamptz, uuid } from "./columns.ts";
import { traitColumns } from "./traits.ts";

type RequestState = "waiting" | "queued" | "fetching" | "fetched" | "parsing" | "done" | "skipped" | "failed";

const discovered = {
  id: bigint.defaulted,
  run: integer,
  key: uuid,
  responseKey: uuid,
  kind: oneOf<RequestKind>(),
  url: text,
  details: text,
  isStart: boolean,
  parent: bigint.nullable,
  depth: integer,
  priority: integer,
  probe: oneOf<Probe>().nullable,
};

/** What a request has in the frontier, and keeps when it ends. */
const progress = {
  id: bigint,
  run: integer,
  state: oneOf<RequestState>(),
  hop: text.nullable,
  landedKey: uuid.nullable,
  responseRun: integer.nullable,
  fetchedAt: timestamptz.nullable,
  attempts: integer.defaulted,
  budgeted: boolean.defaulted,
  suspect: boolean.defaulted,
  cause: text.nullable,
  reason: text.nullable,
  ...traitColumns,
};

const whileOpen = {
  responseKey: uuid,
  origin: text,
  lease: uuid.nullable,
  dueAt: timestamptz.nullable,
  browser: boolean.defaulted,
  strikes: integer.defaulted,
};

const ending = {
  stage: oneOf<FailureStage>().nullable,
  tally: json<Counts>().nullable,
  offsite: text.array.nullable,
};

/** For reading only. */
export const frontierViews = {
  requests: { ...discovered, ...progress, ...whileOpen, ...ending, traits: json<PageTraits>().nullable },
};

export const frontierTables = {
  discovered_requests: discovered,
  frontier: {
    ...progress,
    ...whileOpen,
    kind: discovered.kind,
    priority: integer,
    domain: text,
  },
  ended_requests: {
    ...progress,
    ...ending,
    origin: text.nullable,
    responseKey: uuid.nullable,
  },
  cutoffs: {
    run: integer,
    cause: text,
    reason: text,
    isFinal: boolean,
  },
  rejections: {
    run: integer,
    request: bigint,
    position: integer,
    kind: text,
    reason: text,
    data: json<Json>().nullable,
    givers: bigint.array.nullable,
  },
  variants: {
    run: integer,
    key: uuid,
    count: integer,
  },
  cookies: {
    run: integer,
    domain: text,
    key: uuid,
    cookie: text,
  },
  browser_needs: {
    source: text,
    origin: text,
    expiresAt: timestamptz,
  },
  sent_secrets: {
    source: text,
    name: text,
  },
};
