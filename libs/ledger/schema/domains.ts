import type { SiteFailure } from "../../model/fetch-steps.ts";
import { bigint, boolean, bytea, float8, integer, json, text, timestamptz, uuid } from "./columns.ts";

export const domainTables = {
  domains: {
    name: text,
    delayMs: float8.defaulted,
    refusals: integer.defaulted,
    pausedUntil: timestamptz.nullable,
    refusingSince: timestamptz.nullable,
    answeredAt: timestamptz.nullable,
    wakeAt: timestamptz.nullable,
    browserWakeAt: timestamptz.nullable,
    claimed: boolean.defaulted,
    setIntervalMs: float8.nullable,
    heldUntil: timestamptz.nullable,
    blocked: text.nullable,
    refusedInARow: integer.defaulted,
    answeredRequest: bigint.nullable,
  },
  sites: {
    run: integer,
    origin: text,
    domain: text,
    awaitsRobots: boolean.defaulted,
    answered: boolean.defaulted,
    crawlDelayMs: float8.defaulted,
    dead: json<SiteFailure>().nullable,
    hasBrokenPages: boolean.defaulted,
  },
  wakeups: {
    domain: text,
    dueAt: timestamptz.defaulted,
  },
  start_hosts: {
    run: integer,
    host: text,
    origin: text,
    moved: boolean,
  },
  robots: {
    origin: text,
    edition: uuid,
    body: bytea.nullable,
    expiresAt: timestamptz,
  },
};
