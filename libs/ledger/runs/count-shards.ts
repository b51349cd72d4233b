/** A run's counts are those in its row plus those in its shards, which its workers write without waiting for each other. */

import { type Counts, mergeCounts } from "../../model/counts.ts";
import { sql } from "../db/sql.ts";

/** Of `runs`: the parts of its counts, for `sumCounts`. */
export const COUNT_PARTS = sql<
  Counts[]
>`to_json(runs.counts || array(select counts from count_shards where run = runs.id order by shard))`;

/** Of `runs`: its requests that are fetched and not yet parsed. */
export const UNPARSED = sql<number>`(runs.unparsed + (select coalesce(sum(unparsed), 0) from count_shards where run = runs.id))`;

export function sumCounts<Row extends { counts: Counts[] }>(row: Row): Omit<Row, "counts"> & { counts: Counts } {
  return { ...row, counts: mergeCounts(row.counts) };
}
