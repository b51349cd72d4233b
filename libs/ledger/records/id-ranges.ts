/** A source's records in stretches, by kind and id, so that reading them all holds the ledger for no long statement. */
import type { Session } from "../db/ledger.ts";
import { db, type Query, sql } from "../db/sql.ts";
import { storedKinds } from "./read-records.ts";

/** The first is small, for a reader who is waiting. Later ones are large enough to be worth their planning. */
const RANGE_SIZES = { first: 500, most: 8000 };

/** As in the indexes by source, where an id of any length would not fit. */
export const ID_ORDER = sql<string>`left(id, 200) collate "C"`;

export interface IdRange {
  kind: string;
  /** No id in it comes before this. */
  from: string;
  /** Of a row with a `source`, a `kind` and an `id`. */
  includes: Query<boolean>;
}

export async function* idRanges(session: Session, source: string, onlyKind?: string): AsyncGenerator<IdRange> {
  const kinds = onlyKind === undefined ? await storedKinds(session, source) : [onlyKind];
  let size = RANGE_SIZES.first;
  for (const kind of kinds.sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)))) {
    const isOwn = sql<boolean>`source = ${source} and kind = ${kind}`;
    const ids = db.selectFrom("records").select(ID_ORDER.as("id")).where(isOwn).orderBy(ID_ORDER);
    for (let from: string | undefined = ""; from !== undefined; size = Math.min(2 * size, RANGE_SIZES.most)) {
      const [next]: { id: string }[] = await session.rows(ids.where(ID_ORDER, ">", from).offset(size).limit(1));
      const isBeforeNext = next ? sql`${ID_ORDER} < ${next.id}` : sql`true`;
      yield { kind, from, includes: sql`${isOwn} and ${ID_ORDER} >= ${from} and ${isBeforeNext}` };
      from = next?.id;
    }
  }
}
