import type { ArchivedRequest } from "../../model/archived-request.ts";
import type { Attachments } from "../../model/rendering.ts";
import type { StoredResponse } from "../../model/request.ts";
import { bigint, boolean, bytea, integer, json, text, timestamptz, uuid } from "./columns.ts";

export const responseTables = {
  responses: {
    key: uuid,
    run: integer,
    url: text,
    status: integer,
    headers: json<StoredResponse["headers"]>(),
    engine: text,
    fetchedAt: timestamptz,
    sha256: bytea.nullable,
    segment: text.nullable,
    attachments: json<Attachments<string>>().nullable,
    reusable: boolean.defaulted,
    selectedBy: json<Record<string, string>>().nullable,
    request: json<ArchivedRequest>().nullable,
  },
  bodies: {
    sha256: bytea,
    size: bigint,
    segment: text,
    offset: bigint,
    length: bigint,
    lost: boolean.defaulted,
    coding: text.nullable,
    codedSha256: bytea.nullable,
    recordId: uuid.nullable,
    recordUrl: text.nullable,
    recordDate: timestamptz.nullable,
  },
  segments: {
    name: text,
    markedAt: timestamptz.nullable,
    hasGarbage: boolean.defaulted,
  },
};
