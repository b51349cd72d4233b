import type { Outcome, Role } from "../../model/access.ts";
import { bigint, boolean, bytea, json, oneOf, text, timestamptz } from "./columns.ts";

export const accessTables = {
  api_tokens: {
    name: text,
    sha256: bytea,
    role: oneOf<Role>(),
    sources: text.array.nullable,
    createdBy: text,
    createdAt: timestamptz.defaulted,
    expiresAt: timestamptz.nullable,
    lastUsedAt: timestamptz.nullable,
    revokedAt: timestamptz.nullable,
  },
  audit_entries: {
    id: bigint.defaulted,
    at: timestamptz.defaulted,
    actor: text,
    isAutomatic: boolean,
    action: text,
    source: text.nullable,
    subject: text.nullable,
    details: json<Record<string, unknown>>(),
    outcome: oneOf<Outcome>(),
    note: text.nullable,
  },
};
