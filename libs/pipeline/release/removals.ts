/** Gathers the evidence on a run's missing records, and has it decided. */
import type { Ledger } from "../../ledger/db/ledger.ts";
import { startHostsAt } from "../../ledger/domains/sites.ts";
import {
  type MissingFromRun,
  readKnownPages,
  readMissingRecords,
  readMovedRows,
  readRowLists,
} from "../../ledger/records/missing-records.ts";
import type { Run } from "../../ledger/runs/runs.ts";
import { bareHost, Scope } from "../../model/scope.ts";
import { Lists } from "../../policy/release/lists.ts";
import type { KnownPage } from "../../policy/release/page-states.ts";
import { type Evidence, planRemovals, type RemovalPlan } from "../../policy/release/plan-removals.ts";

export type Removals = RemovalPlan<MissingFromRun>;

export const NO_REMOVALS: Removals = { probes: { direct: [], again: [] }, verdicts: [], twins: [] };

/** The source may have changed since the last release, and nothing is asked for that it would not ask for today. */
async function askability(ledger: Ledger, run: Run, pages: KnownPage[]): Promise<Evidence<MissingFromRun>["canAsk"]> {
  const { scope: settings, handlers } = run.settings;
  const scope = new Scope(settings);
  const linked = new Set(pages.map(({ url }) => bareHost(new URL(url))));
  const hosts = settings.domains
    ? linked
    : new Set((await startHostsAt(ledger, run.id, [...linked])).map(({ host }) => host));
  return ({ url: href, handler, isStart }) => {
    const url = new URL(href);
    if (!hosts.has(bareHost(url)) || scope.refusal(url, { leadsToPages: isStart })) return "outOfScope";
    return handler === "" || (handlers?.includes(handler) ?? true) ? "yes" : "never";
  };
}

export async function planRemovalsOf(ledger: Ledger, run: Run): Promise<Removals> {
  const records = await readMissingRecords(ledger, run);
  if (records.length === 0) return NO_REMOVALS;
  const keys = new Set(records.flatMap(({ page }) => page ?? []));
  const pages = await readKnownPages(ledger, run, [...keys]);
  const lists = pages.filter(({ key, hasRows }) => hasRows && keys.has(key));
  const rows =
    lists.length === 0
      ? null
      : {
          lists: new Lists(await readRowLists(ledger, run, [...new Set(lists.map(({ handler }) => handler))])),
          mates: await readMovedRows(
            ledger,
            run,
            lists.map(({ key }) => key),
          ),
        };
  const facts = { isReplay: run.mode !== "crawl", unlinked: run.settings.unlinked ?? "confirm" };
  return planRemovals({ records, pages, rows, run: facts, canAsk: await askability(ledger, run, pages) });
}
