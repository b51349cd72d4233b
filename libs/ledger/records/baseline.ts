/** The earlier release that a run is measured against. */

import type { Counts } from "../../model/counts.ts";
import { lookUp } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";
import { whyNothingIsRemoved, whyPartial } from "../runs/coverage.ts";
import type { Run } from "../runs/runs.ts";

const RELEASES_SEARCHED = 1000;

export interface Release {
  run: number;
  parserVersion: string;
  counts: Counts;
  forced: boolean;
}

/** One that was capped, or forced out with failures, saw too little. */
function sawEverything({ settings }: Run, { counts, forced }: Release): boolean {
  return (forced ? whyNothingIsRemoved(settings, counts) : whyPartial(settings, counts)) === null;
}

/** Of the run's source and params: the latest release, and the latest that saw everything, or failing that the same. */
export async function baselines(
  session: Session,
  run: Run,
): Promise<{ latest?: Release | undefined; fair?: Release | undefined }> {
  const isTakenBack = sql<boolean | null>`(
    select releases.id between restores + 1 and rollback.id from releases rollback
    where source = ${run.source} and restores is not null order by id desc limit 1)`;
  const releases = await session.rows(
    db
      .selectFrom("releases")
      .crossJoinLateral((row) =>
        lookUp(row.selectFrom("runs").select(["runs.id", "parserVersion"]).whereRef("runs.id", "=", "releases.run")).as(
          "its",
        ),
      )
      .select(["its.id as run", "counts", "forced", "parserVersion"])
      .where("source", "=", run.source)
      .where("paramsKey", "=", run.paramsKey)
      // A release that the latest rollback took back is no measure.
      .where(isTakenBack, "is not", true)
      .orderBy("releases.id", "desc")
      .limit(RELEASES_SEARCHED),
  );
  const [latest] = releases;
  return { latest, fair: releases.find((release) => sawEverything(run, release)) ?? latest };
}
