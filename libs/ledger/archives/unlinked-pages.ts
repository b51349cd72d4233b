import { addCount } from "../../model/counts.ts";
import { materialized, NULL } from "../db/expressions.ts";
import { anyOf } from "../db/fragments.ts";
import type { Transaction } from "../db/ledger.ts";
import { db, literal, sql } from "../db/sql.ts";
import { openAdditions } from "../frontier/additions.ts";
import type { LockedRun } from "../runs/run-lock.ts";
import type { Run } from "../runs/runs.ts";

const URLS_A_BATCH = 1000;

/** The archive's pages that the run has not asked for. Those are its HTML, or where it has none, all that it has. */
function unlinkedPages({ id, reuses }: Run) {
  const archived = db
    .selectFrom("responses")
    .select(({ ref }) => [
      "key",
      "url",
      sql<boolean>`coalesce(${ref("headers")} ->> 'content-type' ~* 'html', false)`.as("isHtml"),
    ])
    .where("run", "=", anyOf([id, ...reuses], "integer"))
    .where("status", "<", 300)
    .where(({ ref }) => sql`${ref("request")} ->> 'method'`, "=", "GET");
  const asked = db
    .selectFrom("requests")
    .select(["responseKey as key", NULL.as("url")])
    .where("run", "=", id);
  return db
    .with(materialized("archived"), () => archived)
    .with("known", (query) => {
      const pages = query.selectFrom("archived");
      return pages
        .select(["key", "url"])
        .where(
          "isHtml",
          "=",
          pages.select(({ fn }) => fn<boolean>("bool_or", ["isHtml"]).as("hasHtml")),
        )
        .$castTo<{ key: string; url: string | null }>()
        .unionAll(asked);
    })
    .selectFrom("known")
    .select(({ fn }) => fn.min("url").as("url"))
    .groupBy("key")
    .having(({ eb, fn }) => eb(fn.count("url"), "=", fn.countAll()))
    .as("unlinked");
}

/**
 * Once the links have been followed through an archive, its other pages are counted, and go to the handler that the
 * import names. A source with one handler need not name it, if the archive has none of its start URLs. True where it
 * may have given the run more to do.
 */
export async function addUnlinkedPages(transaction: Transaction, run: Run, locked: LockedRun): Promise<boolean> {
  const { archive, handlers = [] } = run.settings;
  const { counts } = locked;
  if (!archive || counts["archive.swept"]) return false;
  counts["archive.swept"] = 1;
  const handler = archive.handler ?? (!counts.done && handlers.length === 1 ? handlers[0] : undefined);
  if (handler === undefined) {
    const counting = db.selectFrom(unlinkedPages(run)).select(({ fn }) => fn.countAll<number>().as("count"));
    addCount(counts, "archive.unread", (await transaction.rows(counting))[0]?.count ?? 0);
    return false;
  }
  transaction.send(sql`
    insert into additions (run, key, batch)
    select ${run.id}, md5('unlinked' || place)::uuid,
      json_build_object('handler', ${handler}::text, 'urls', json_agg(json_build_object('url', url) order by url))
    from (select url, row_number() over (order by url) / ${literal(URLS_A_BATCH)} as place from ${unlinkedPages(run)}) as pages
    group by place order by place`);
  await openAdditions(transaction, locked);
  return true;
}
