/** Whether a run resembles its last release. It gives only the checks that fail. */

import type { Ledger } from "../../ledger/db/ledger.ts";
import type { Release } from "../../ledger/records/baseline.ts";
import {
  hasPendingVersions,
  type RecordPair,
  sampleRelease,
  sampleRun,
  streamChangedRecords,
} from "../../ledger/records/record-samples.ts";
import { whyPartial } from "../../ledger/runs/coverage.ts";
import type { Run } from "../../ledger/runs/runs.ts";
import { countsOf } from "../../model/counts.ts";
import type { CheckResult } from "../../model/results.ts";
import { COMPARED_FROM, type Compared, fieldDrift, fieldsOf } from "../../policy/release/drift.ts";
import { LookAlikes } from "../../policy/release/look-alikes.ts";
import { samePageCheck, unconfirmedCheck } from "../../policy/release/unconfirmed.ts";
import type { Removals } from "./removals.ts";

async function compareRecords(ledger: Ledger, run: Run, last: Release, kind: string): Promise<CheckResult[]> {
  const { drift = [], ignoreChanges = [] } = run.settings.kinds[kind] ?? {};
  const leftOut = [...(drift || []), ...ignoreChanges];
  const compared = ({ id, before, after }: RecordPair): Compared => ({
    id,
    before: before && fieldsOf(before, leftOut),
    after: fieldsOf(after, leftOut),
  });
  // A part of a collection need not be like the whole, so there each record is compared only with itself.
  const isPartial = whyPartial(run.settings, run.counts) !== null;
  const now = (await sampleRun(ledger, run, kind, isPartial)).map(compared);
  const whole = (await sampleRelease(ledger, run, kind)).map((data) => fieldsOf(data, leftOut));
  if (whole.length < COMPARED_FROM) return [];
  const released = isPartial ? now.flatMap(({ before }) => before ?? []) : whole;
  const alikes = new LookAlikes(kind, whole, run.counts[`kind.${kind}`] ?? 0);
  for await (const changed of streamChangedRecords(ledger, run, kind))
    for (const pair of changed) alikes.add(compared(pair));
  const hasNewCode = last.parserVersion !== run.parserVersion;
  return [...fieldDrift({ kind, now, released, hasNewCode }), ...[alikes.check() ?? []].flat()];
}

export async function resemblanceChecks(
  ledger: Ledger,
  run: Run,
  last: Release,
  { verdicts, twins }: Removals,
): Promise<CheckResult[]> {
  const { counts, settings } = run;
  const hasNews = await hasPendingVersions(ledger, run);
  const kinds = Object.keys({ ...countsOf(last.counts, "kind"), ...countsOf(counts, "kind") });
  const compared = kinds.filter((kind) => settings.kinds[kind]?.drift !== false);
  const checks = compared.length === kinds.length ? twins.map(samePageCheck).slice(0, 1) : [];
  for (const kind of compared) {
    const ofKind = verdicts.filter(({ of }) => of.kind === kind);
    checks.push(...[unconfirmedCheck(kind, ofKind, last.counts[`kind.${kind}`] ?? 0) ?? []].flat());
    if (hasNews) checks.push(...(await compareRecords(ledger, run, last, kind)));
  }
  return checks;
}
