import { boolean, integer, timestamptz, uuid } from "./columns.ts";

export const ownTables = {
  ledger_format: {
    version: integer.nullable,
  },
  ledger_identity: {
    oneRow: boolean.defaulted,
    id: uuid,
  },
  backup_holds: {
    id: uuid,
    until: timestamptz,
  },
  idempotency_keys: {
    key: uuid,
    request: uuid,
    started: integer,
    usedAt: timestamptz.defaulted,
  },
};
