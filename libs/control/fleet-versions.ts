import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import { isBuiltInFile } from "../handlers/source/built-in.ts";
import type { CatalogEntry } from "../handlers/threads/catalog.ts";
import type { Session } from "../ledger/db/ledger.ts";
import {
  dropLapsedVersions,
  enterVersion,
  HELD_FOR_MS,
  holdVersions,
  leaveVersions,
  newestVersions,
  type SourceVersion,
} from "../ledger/runs/source-versions.ts";

function versionOf({ bundle, settings }: CatalogEntry): SourceVersion {
  return { source: settings.name, version: bundle.version, settings };
}

/**
 * Runs get the newest version of their source that any coordinator has. So while old and new coordinators overlap,
 * runs only go forward, and they go back once the last coordinator with the new code has gone.
 */
export class FleetVersions {
  readonly #coordinator = randomUUID();
  readonly #entered = new LRUCache<string, true>({ max: 10_000 });
  #heldAt = Number.NEGATIVE_INFINITY;
  #steadySince = 0;

  constructor(
    private readonly session: Session,
    private readonly now = () => performance.now(),
  ) {}

  /** The entry, with the newer code that a run is to get in its place, if there is any. */
  async forNewRun(entry: CatalogEntry): Promise<CatalogEntry> {
    await this.#hold([entry]);
    const [newest] = await newestVersions(this.session, [entry.settings.name], true);
    return newest && newest.version !== entry.bundle.version ? { ...entry, newer: newest } : entry;
  }

  /** Says that this coordinator still has these, and gives those of them that open runs should move to. */
  async newestOf(entries: CatalogEntry[]): Promise<CatalogEntry[]> {
    await this.#hold(entries);
    const now = this.now();
    // After an outage of the ledger, the others get time to speak again.
    if (now - this.#heldAt > HELD_FOR_MS / 2) this.#steadySince = now;
    this.#heldAt = now;
    if (now - this.#steadySince > HELD_FOR_MS / 2) await dropLapsedVersions(this.session);
    const sources = entries.map(({ settings }) => settings.name);
    const newest = new Map(
      (await newestVersions(this.session, sources, false)).map((one) => [one.source, one.version]),
    );
    return entries.filter(({ settings, bundle }) => newest.get(settings.name) === bundle.version);
  }

  leave(): Promise<void> {
    return leaveVersions(this.session, this.#coordinator);
  }

  async #hold(entries: CatalogEntry[]): Promise<void> {
    for (const entry of entries) {
      const key = `${entry.settings.name} ${entry.bundle.version}`;
      if (this.#entered.get(key)) continue;
      // A built-in source is loaded only when it is asked for, but came with the process.
      await enterVersion(
        this.session,
        versionOf(entry),
        isBuiltInFile(entry.bundle.file) ? process.uptime() * 1000 : 0,
      );
      this.#entered.set(key, true);
    }
    await holdVersions(this.session, this.#coordinator, entries.map(versionOf));
  }
}
