/** Which versions of each source the coordinators have, and which of those is the newest. */

import type { SourceSettings } from "../../handlers/source/settings.ts";
import { anyOf, given, inMs, NOW } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";

/** A coordinator that has not spoken for a version for this long has it no more. Time enough for it to restart. */
export const HELD_FOR_MS = 15_000;

export interface SourceVersion {
  source: string;
  version: string;
  settings: SourceSettings;
}

/** A version that was seen before keeps its age. */
export async function enterVersion(session: Session, { settings, ...key }: SourceVersion, ageMs: number) {
  await session.rows(
    db
      .insertInto("source_versions")
      .values({ ...key, settings: JSON.stringify(settings), firstSeenAt: inMs(-ageMs) })
      .onConflict((conflict) => conflict.doNothing()),
  );
}

export async function holdVersions(session: Session, coordinator: string, versions: SourceVersion[]): Promise<void> {
  const rows = versions.map(({ source, version }) => ({ source, version }));
  await session.rows(
    db
      .insertInto("held_versions")
      .columns(["source", "version", "coordinator"])
      .expression(sql`select *, ${coordinator}::uuid from ${given(rows, "source text, version text")} order by source`)
      .onConflict((conflict) =>
        conflict
          .columns(["source", "coordinator"])
          .doUpdateSet(({ ref }) => ({ version: ref("excluded.version"), seenAt: NOW })),
      ),
  );
}

export async function leaveVersions(session: Session, coordinator: string): Promise<void> {
  await session.rows(db.updateTable("held_versions").set({ hasLeft: true }).where("coordinator", "=", coordinator));
}

export async function dropLapsedVersions(session: Session): Promise<void> {
  await session.rows(db.deleteFrom("held_versions").where("seenAt", "<", inMs(-HELD_FOR_MS)));
}

/** For each source, the newest version that a coordinator has. One that has only just gone counts, unless `upNow`. */
export function newestVersions(session: Session, sources: string[], upNow: boolean): Promise<SourceVersion[]> {
  const newest = db
    .selectFrom("held_versions as held")
    .innerJoin("source_versions as known", (join) =>
      join.onRef("known.source", "=", "held.source").onRef("known.version", "=", "held.version"),
    )
    .distinctOn("held.source")
    .select(["held.source", "held.version", "settings"])
    .where("held.source", "=", anyOf(sources, "text"))
    .orderBy("held.source")
    .orderBy("firstSeenAt", "desc")
    .orderBy("held.version");
  return session.rows(upNow ? newest.where("hasLeft", "=", false).where("seenAt", ">", inMs(-HELD_FOR_MS)) : newest);
}
