/** What a run's merged records are made from. */

import type { Part } from "../../policy/merge/choose-parts.ts";
import { anyOf, lookUp } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { sentRows } from "../db/sent-rows.ts";
import { db, sql } from "../db/sql.ts";
import type { Run } from "../runs/runs.ts";
import { boolean, uuid } from "../schema/columns.ts";
import { collectionOf, releasedVersion } from "./observed.ts";

/** A record of which the run has parts. */
export interface PartedRecord {
  record: string;
  pages: string[];
  /** Of all its parts. */
  bytes: number;
}

export interface GivenPart extends Part {
  record: string;
  kind: string;
  id: string;
  request: number;
  isProbe: boolean;
  /** Of a record's pages, that with the smallest is cited. */
  rank: string;
  /** The version of the whole that its page's output has so far. */
  observed: string | null;
}

/** In the order of their keys, in which records are locked. */
export function listPartedRecords(session: Session, run: Run): Promise<PartedRecord[]> {
  return session.rows(
    db
      .selectFrom("citations as c")
      .crossJoinLateral((eb) =>
        lookUp(eb.selectFrom("parts").select(["record", "data"]).whereRef("output", "=", "c.output")).as("p"),
      )
      .select([
        "record",
        sql<string[]>`json_agg(replace(page::text, '-', ''))`.as("pages"),
        sql<number>`sum(octet_length(data))`.as("bytes"),
      ])
      .where("run", "=", run.id)
      .groupBy("record")
      .orderBy("record"),
  );
}

/** By record. Those that are `tooLarge` come without their data. */
export async function readParts(
  session: Session,
  run: Run,
  records: readonly PartedRecord[],
  tooLarge: (record: PartedRecord) => boolean,
): Promise<Map<string, GivenPart[]>> {
  const wanted = records.flatMap((one) =>
    one.pages.map((page) => ({ record: one.record, page, withData: !tooLarge(one) })),
  );
  const parts = session.rows(
    db
      .selectFrom(sentRows(wanted, { record: uuid, page: uuid, withData: boolean }))
      .crossJoinLateral((eb) =>
        lookUp(eb.selectFrom("citations").selectAll().where("run", "=", run.id).whereRef("page", "=", "given.page")).as(
          "c",
        ),
      )
      .crossJoinLateral((eb) =>
        lookUp(
          eb
            .selectFrom("parts")
            .selectAll()
            .whereRef("output", "=", "c.output")
            .whereRef("record", "=", "given.record"),
        ).as("p"),
      )
      .crossJoinLateral((eb) =>
        lookUp(
          eb.selectFrom("discovered_requests").selectAll().where("run", "=", run.id).whereRef("key", "=", "given.page"),
        ).as("r"),
      )
      .select((eb) => [
        "given.record",
        "given.page",
        "c.output",
        "p.kind",
        "p.id",
        eb.ref("r.id").$castTo<number>().as("request"),
        "r.details",
        eb("c.probe", "is not", null).$castTo<boolean>().as("isProbe"),
        eb.fn.coalesce("c.landedKey", "c.page").as("rank"),
        sql<string>`case when with_data then p.data else '{}' end`.as("data"),
        eb.selectFrom("outputs").select("url").whereRef("outputs.id", "=", "c.output").as("url"),
        eb.selectFrom("outputs").select("usage").whereRef("outputs.id", "=", "c.output").as("usage"),
      ]),
  );
  // By record and not by pair, since an output may have many records and a record many outputs.
  const observations = await session.rows(
    db
      .selectFrom("observations")
      .select(["output", "record", "version"])
      .where(
        "record",
        "=",
        anyOf(
          records.map(({ record }) => record),
          "uuid",
        ),
      )
      .where(sql<boolean>`is_live`),
  );
  const observed = new Map(observations.map(({ output, record, version }) => [`${output} ${record}`, version]));
  const byRecord = new Map(records.map(({ record }): [string, GivenPart[]] => [record, []]));
  for (const { output, url, usage, details, ...part } of await parts) {
    const { handler, body }: { handler: string; body?: string } = JSON.parse(details);
    const address = body === undefined ? `${url}` : `${url} ${body}`;
    byRecord.get(part.record)?.push({
      ...part,
      handler,
      address,
      usage: usage ?? undefined,
      observed: observed.get(`${output} ${part.record}`) ?? null,
    });
  }
  return byRecord;
}

/** The released version of each record that this collection merged, with its parts as JSON. */
export async function readReleasedParts(session: Session, run: Run, records: readonly string[]) {
  const rows = await session.rows(
    db
      .selectFrom(
        sentRows(
          records.map((record) => ({ record })),
          { record: uuid },
        ),
      )
      .crossJoinLateral((eb) =>
        lookUp(
          eb
            .selectFrom("merged_versions")
            .select(["version", "parts"])
            .whereRef("record", "=", "given.record")
            .where("version", "=", releasedVersion("given.record"))
            .where("collection", "=", collectionOf(run)),
        ).as("merged"),
      )
      .selectAll(),
  );
  return new Map(rows.map(({ record, ...released }) => [record, released]));
}
