import { hasRow } from "../db/expressions.ts";
import { lookUp } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { sentRows } from "../db/sent-rows.ts";
import { db, join, sql } from "../db/sql.ts";
import type { Run } from "../runs/runs.ts";
import { text, uuid } from "../schema/columns.ts";
import { giversOf, recordsGivenBy, versionData } from "./observed.ts";

/** For each field, how many of the run's records of a kind have a value there. A dot reaches into a nested field. */
export async function countFilled(session: Session, run: Run, kind: string, fields: string[]): Promise<number[]> {
  const filled = fields.map(
    (field) =>
      sql`count(*) filter (where coalesce(data -> ${field}::text, data #> ${field.split(".")}::text[]) not in ('null', '""', '[]', '{}'))`,
  );
  const seen = recordsGivenBy(run.id)
    .select(["record", "version", "draft"])
    .where("probe", "is distinct from", "direct")
    .where("kind", "=", kind);
  const records = db.selectFrom(seen.as("seen")).select(({ fn, ref, cast }) => {
    const data = fn.coalesce(ref("draft", "->").key("data"), versionData("seen.record", "seen.version"));
    return cast(data, "jsonb").as("data");
  });
  const [row] = await session.rows(
    db.selectFrom(lookUp(records).as("records")).select(sql<number[]>`to_json(array[${join(filled)}])`.as("filled")),
  );
  return row?.filled ?? [];
}

export async function missingIds(
  session: Session,
  run: Run,
  expected: { id: string; record: string }[],
): Promise<string[]> {
  const rows = await session.rows(
    db
      .selectFrom(sentRows(expected, { id: text, record: uuid }))
      .select("id")
      .where(({ not }) => not(hasRow(giversOf(run.id, "given.record")))),
  );
  return rows.map(({ id }) => id);
}
