import type { Change } from "../../model/change.ts";
import { NotFoundError } from "../../util/errors.ts";
import { anyRowOf } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { db, type Query, sql } from "../db/sql.ts";
import type { Run } from "../runs/runs.ts";
import { recordId, versionData } from "./observed.ts";
import { pendingChanges } from "./pending-changes.ts";
import { byKindAndId } from "./select-exported.ts";

export interface RecordFilter {
  source: string;
  kind?: string | undefined;
  /** All that is stored, in place of what is released. */
  latest: boolean;
}

/** With `run`, that run's own. A rollback stands for the run whose release it returned to. */
export async function latestRelease(
  session: Session,
  source: string,
  run?: number,
): Promise<{ id: number; run: number } | undefined> {
  const latest = db
    .selectFrom("releases")
    .select(({ fn }) => ["id", fn.coalesce("run", "restoresRun").$notNull().as("run")])
    .where("source", "=", source)
    .orderBy("id", "desc")
    .limit(1);
  const [release] = await session.rows(run === undefined ? latest : latest.where("run", "=", run));
  return release;
}

export async function requireRelease(
  session: Session,
  source: string,
  run?: number,
): Promise<{ id: number; run: number }> {
  const release = await latestRelease(session, source, run);
  if (release) return release;
  throw new NotFoundError(
    run === undefined
      ? `${source} has no release yet`
      : `Run ${run} is not a released run of ${source}, or retention has dropped its release`,
  );
}

/** Every kind that the source has stored, without reading its records. */
export async function storedKinds(session: Session, source: string): Promise<string[]> {
  const first = db
    .selectFrom("records")
    .select(({ fn }) => fn.min<string | null>("kind").as("kind"))
    .where("source", "=", source);
  const rows = await session.rows(
    db
      .withRecursive("kinds(kind)", (query) =>
        first.unionAll(
          query
            .selectFrom("kinds")
            .select(({ ref }) => first.where("kind", ">", ref("kinds.kind").$castTo<string>()).as("kind"))
            .where("kind", "is not", null),
        ),
      )
      .selectFrom("kinds")
      .select("kind")
      .where("kind", "is not", null)
      .$narrowType<{ kind: string }>(),
  );
  return rows.map(({ kind }) => kind);
}

/** Of a row with the versions `before` and `after`. */
export const CHANGE_TYPE = sql<
  Change["change"]
>`case when before is null then 'added' when after is null then 'removed' else 'changed' end`;

const dataOf = (version: string) => versionData("c.record", version).$castTo<Change["before"]>();

/** Of a row `c` with a `record`, its `kind`, its `id`, and its versions `before` and `after`. */
export function changeColumns(after = dataOf("c.after")) {
  return [CHANGE_TYPE.as("change"), "c.kind", "c.id", dataOf("c.before").as("before"), after.as("after")] as const;
}

/** Each record, as `c`, that differs between before the first and after the last of the source's releases whose `id` passes a test. */
export function netChanges(source: string, releaseTest: Query<boolean>) {
  const releases = db.selectFrom("releases").select("id").where("source", "=", source).where(releaseTest);
  const net = db
    .selectFrom("changes")
    .select(["record", "kind", "id", sql`(array_agg(before order by release))[1]`.as("before")])
    .select(sql`(array_agg(after order by release desc))[1]`.as("after"))
    .where("release", "=", anyRowOf(releases))
    .groupBy(["record", "kind", "id"]);
  return db.selectFrom(net.as("c")).whereRef("c.before", "is distinct from", "c.after").orderBy(byKindAndId("c"));
}

/** The net effect of the releases after that of `sinceRun`, or else the changes of the release of `ofRun`, or of the latest. */
export async function streamChanges(
  ledger: Ledger,
  source: string,
  sinceRun?: number,
  ofRun?: number,
): Promise<AsyncIterable<Change[]>> {
  const base = await requireRelease(ledger, source, sinceRun ?? ofRun);
  const changes = netChanges(source, sinceRun === undefined ? sql`id = ${base.id}` : sql`id > ${base.id}`);
  return ledger.stream(changes.select(changeColumns()));
}

/** What a run that is not released would change. */
export function streamPendingChanges(ledger: Ledger, run: Run): AsyncIterable<Change[]> {
  const named = db
    .selectFrom(pendingChanges(run).as("pending"))
    .selectAll()
    .select(({ fn, ref }) => fn.coalesce(ref("draft", "->>").key("id"), recordId("pending.record")).as("id"))
    .where(({ not }) => not("isSilent"));
  const after = sql<Change["after"]>`coalesce(draft -> 'data', ${dataOf("c.after")})`;
  return ledger.stream(db.selectFrom(named.as("c")).select(changeColumns(after)).orderBy(byKindAndId("c")));
}
