import { z } from "zod";
import type { Session } from "../../../ledger/db/ledger.ts";
import {
  type ChangePlace,
  findRecord,
  pageChanges,
  pageRecords,
  pageVersions,
} from "../../../ledger/records/browse-records.ts";
import { latestRelease, requireRelease } from "../../../ledger/records/read-records.ts";
import { recordKey } from "../../../model/identity.ts";
import { NotFoundError, UsageError } from "../../../util/errors.ts";
import { options } from "../../../util/validate.ts";
import { runId } from "../../context.ts";
import { call } from "../call.ts";
import { data, flag, key, text } from "../fields.ts";
import { page, pageOf, paging, readCursor } from "../paging.ts";
import { changeSchema, recordSchema } from "./records.ts";

const versionSchema = z.object({
  data: data.nullable().describe("Null where the record was removed"),
  change: changeSchema.shape.change.nullable().describe("Null for a version that no release has had"),
  firstRun: z.string().describe("The run that brought it, or whose release a rollback returned to"),
  firstSeenAt: z.string(),
  rollback: z.boolean(),
  released: z.boolean().describe("It is the version that consumers see"),
});

async function firstPlace(session: Session, source: string, since?: string, run?: string): Promise<ChangePlace> {
  if (since !== undefined && run !== undefined) throw new UsageError('Give "since" or "run", not both');
  const named = since ?? run;
  const latest = (await latestRelease(session, source))?.id ?? 0;
  if (named === undefined) return [latest, latest, 0];
  const { id } = await requireRelease(session, source, runId(named));
  return since === undefined ? [id, id, 0] : [id + 1, latest, 0];
}

export const BROWSING_CALLS = {
  listRecords: call(
    {
      method: "GET",
      path: "/v1/sources/:source/records",
      summary: "List a source's released records, or with latest all that are stored, by kind and id",
      input: options({ source: text, kind: text.optional(), latest: flag, ...paging }),
      output: page(recordSchema),
    },
    async ({ backends }, { cursor, limit, ...filter }) =>
      pageOf(
        await pageRecords(backends.ledger, filter, readCursor(cursor, z.tuple([text, text, key])), limit + 1),
        limit,
        ({ place: _, ...record }) => record,
        ({ place }) => place,
      ),
  ),
  getRecord: call(
    {
      method: "GET",
      path: "/v1/sources/:source/record",
      summary: "Get a record as released, or else as last seen, with each step of its history, newest first",
      input: options({ source: text, kind: text, id: text, latest: flag, ...paging }),
      output: recordSchema.extend({ versions: page(versionSchema) }),
    },
    async ({ backends: { ledger } }, { source, kind, id, latest, cursor, limit }) => {
      const record = recordKey(source, kind, id);
      const found =
        (latest ? undefined : await findRecord(ledger, record, "released")) ??
        (await findRecord(ledger, record, "records"));
      if (!found) throw new NotFoundError(`${source} has no ${kind} "${id}"`);
      const versions = pageOf(
        await pageVersions(
          ledger,
          record,
          readCursor(cursor, z.tuple([z.iso.datetime({ offset: true }), z.int32(), key])),
          limit + 1,
        ),
        limit,
        ({ run, at, place: _, ...step }) => ({ ...step, firstRun: String(run), firstSeenAt: at.toISOString() }),
        ({ place }) => place,
      );
      return { ...found, versions };
    },
  ),
  listChanges: call(
    {
      method: "GET",
      path: "/v1/sources/:source/changes",
      summary: "List the changes of the latest release, of one run's, or of each release since a run's, oldest first",
      input: options({ source: text, run: text.optional(), since: text.optional(), ...paging }),
      output: page(changeSchema.extend({ run: z.string(), releasedAt: z.string() })),
    },
    async ({ backends: { ledger } }, { source, run, since, cursor, limit }) => {
      const place =
        readCursor(cursor, z.tuple([z.int32(), z.int32(), z.int32()])) ??
        (await firstPlace(ledger, source, since, run));
      return pageOf(
        await pageChanges(ledger, source, place, limit + 1),
        limit,
        ({ release: _, ordinal: __, releasedAt, ...change }) => ({ ...change, releasedAt: releasedAt.toISOString() }),
        ({ release, ordinal }) => [release, place[1], ordinal],
      );
    },
  ),
};
