import type { Counts } from "../../model/counts.ts";
import type { FailureStage, Probe, RequestKind } from "../../model/request.ts";
import type { PageTraits } from "../../model/results.ts";
import type { Json } from "../../util/json.ts";
import { bigint, boolean, integer, json, oneOf, text, timestamptz, uuid } from "./columns.ts";

export type RequestState = "waiting" | "queued" | "fetching" | "fetched" | "parsing" | "done" | "skipped" | "failed";

export const frontierTables = {
  requests: {
    id: bigint.defaulted,
    run: integer,
    key: uuid,
    kind: oneOf<RequestKind>(),
    url: text,
    details: text,
    isStart: boolean,
    parent: bigint.nullable,
    depth: integer,
    priority: integer,
    state: oneOf<RequestState>(),
    responseKey: uuid,
    origin: text,
    hop: text.nullable,
    landedKey: uuid.nullable,
    responseRun: integer.nullable,
    lease: uuid.nullable,
    dueAt: timestamptz.nullable,
    fetchedAt: timestamptz.nullable,
    attempts: integer.defaulted,
    browser: boolean.defaulted,
    budgeted: boolean.defaulted,
    suspect: boolean.defaulted,
    strikes: integer.defaulted,
    stage: oneOf<FailureStage>().nullable,
    cause: text.nullable,
    reason: text.nullable,
    tally: json<Counts>().nullable,
    offsite: text.array.nullable,
    probe: oneOf<Probe>().nullable,
    traits: json<PageTraits>().nullable,
  },
  rejections: {
    run: integer,
    request: bigint,
    position: integer,
    kind: text,
    reason: text,
    data: json<Json>().nullable,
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
