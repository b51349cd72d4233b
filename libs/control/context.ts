import type { Catalog, CatalogEntry } from "../handlers/threads/catalog.ts";
import type { NewRun } from "../ledger/runs/start-run.ts";
import type { Retention } from "../model/retention.ts";
import type { Backends } from "../pipeline/backends.ts";
import { NotFoundError } from "../util/errors.ts";
import type { FleetHealth } from "./fleet-health.ts";
import type { StoreOwnership } from "./store-ownership.ts";

/** What the coordinator's calls work with. */
export interface Coordination {
  backends: Backends;
  ownership: StoreOwnership;
  catalog: Catalog;
  isFleet: boolean;
  /** For the sources that declare none. */
  retention: Retention;
  /** The caller is a command of the data directory's user, and not a client of a coordinator. */
  servesUser?: boolean;
  /** Aborted as the coordinator begins to drain. */
  stopping: AbortSignal;
  /** Today's code of a source. */
  sourceNamed(name: string): Promise<CatalogEntry>;
  /** What keeps a fleet's runs from going on, as far as this coordinator can tell. */
  health?: FleetHealth;
  /** Has the sweep wake whatever has just become possible. */
  nudge(): void;
}

export function idOf(thing: "run" | "schedule" | "backfill" | "subscription", text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new NotFoundError(`There is no ${thing} "${text}"`);
  return Number(text);
}

export function runId(text: string): number {
  return idOf("run", text);
}

/** A literal start URL passes the address guard only where the user typed it, or no param can have shaped it. */
export function isGuarded(
  { servesUser }: Coordination,
  { params, untrusted = false }: { params: object; untrusted?: boolean },
): boolean {
  return (untrusted || !servesUser) && Object.keys(params).length > 0;
}

export function codeOfRun(
  { bundle, settings, place, newer }: CatalogEntry,
  params: Record<string, string>,
  guarded = false,
): Omit<NewRun, "mode"> {
  return {
    file: bundle.file,
    place,
    parserVersion: newer?.version ?? bundle.version,
    settings: { ...(newer?.settings ?? settings), guarded },
    params,
  };
}
