import type { Ledger } from "../../ledger/db/ledger.ts";
import type { ParsedPage } from "../../ledger/frontier/claim-parses.ts";
import type { ParseCommit } from "../../ledger/frontier/commit-parses.ts";
import type { Run } from "../../ledger/runs/runs.ts";
import { linkKey } from "../../model/identity.ts";

const GENERATION_SIZE = 100_000;

/**
 * Links that a run certainly has, and hosts that are certainly in its scope, so that the ledger is not asked again.
 * It is filled only after a commit, and forgetting costs nothing but a question.
 */
export class KnownLinks {
  #young = new Set<string>();
  #old = new Set<string>();
  #serverId = "";

  constructor(private readonly ledger: Pick<Ledger, "serverId">) {}

  /** Under `maxDepth` a known link may be a shorter path, which the ledger must hear of. */
  withoutKnown(run: Run, { claim, result }: ParsedPage): ParsedPage {
    // A standby that has taken over may lack the commits that these were learned from.
    if (this.#serverId !== this.ledger.serverId)
      [this.#young, this.#old, this.#serverId] = [new Set(), new Set(), this.ledger.serverId];
    const links =
      run.settings.limits.maxDepth === undefined
        ? result.links.filter((link) => !this.#has(`${run.id} ${linkKey(link)}`))
        : result.links;
    for (const link of links) if (link.host && this.#has(`${run.id}/${link.host}`)) link.host = undefined;
    const keys = result.reuse?.keys;
    const hasNewRecords = keys !== undefined && !this.#has(`${run.id}#${keys}`);
    if (hasNewRecords) this.#add(`${run.id}#${keys}`);
    return { claim, result: { hasNewRecords, ...result, links } };
  }

  learn(run: Run, { known, hosts }: ParseCommit): void {
    for (const { request } of known) this.#add(`${run.id} ${linkKey(request)}`);
    for (const host of hosts) this.#add(`${run.id}/${host}`);
  }

  #has(entry: string): boolean {
    if (this.#young.has(entry)) return true;
    if (!this.#old.has(entry)) return false;
    this.#add(entry);
    return true;
  }

  #add(entry: string): void {
    if (this.#young.size >= GENERATION_SIZE) [this.#old, this.#young] = [this.#young, new Set()];
    this.#young.add(entry);
  }
}
