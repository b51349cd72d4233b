import type { NewRequest } from "../../model/request.ts";
import type { Tokens } from "../../model/session.ts";
import type { Phase } from "../../policy/session/renewal.ts";
import { bigint, boolean, integer, json, oneOf, text, timestamptz } from "./columns.ts";

export const sessionTables = {
  sessions: {
    run: integer,
    phase: oneOf<Phase>(),
    login: json<NewRequest>().nullable,
    loginUrls: text.array.defaulted,
    tokens: json<Tokens>().nullable,
    proxy: integer,
    loggedInAt: timestamptz.nullable,
    imported: text.nullable,
    tries: integer.defaulted,
    stepsAfter: bigint.defaulted,
    trial: bigint.nullable,
    proof: bigint.nullable,
    outcome: text.nullable,
  },
  login_attempts: {
    id: bigint.defaulted,
    source: text,
    credentials: text,
    run: integer,
    accepted: boolean.defaulted,
    sentAt: timestamptz.defaulted,
  },
};
