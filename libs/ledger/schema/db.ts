import { accessTables } from "./access.ts";
import { boolean, integer, timestamptz, uuid } from "./columns.ts";

export const ownTables = {
  ...accessTables,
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
