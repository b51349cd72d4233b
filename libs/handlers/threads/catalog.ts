import { existsSync } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { basename, join, parse, relative } from "node:path";
import { Mutex } from "async-mutex";
import { LRUCache } from "lru-cache";
import { messageOf, NotFoundError, UsageError } from "../../util/errors.ts";
import { suggest } from "../../util/validate.ts";
import { builtInFile, builtInFiles, isBuiltInFile } from "../source/built-in.ts";
import { type Bundle, bundleSource } from "../source/bundle.ts";
import { nameIsShared, nameIsTaken, type Place, pathsOfHome, type SourceHome } from "../source/home.ts";
import type { SourceSettings } from "../source/settings.ts";
import { NO_SOURCE } from "./protocol.ts";
import { SourceThrew, type Thread, ThreadDied } from "./thread.ts";
import type { ThreadPool } from "./thread-pool.ts";

const SOURCE_FILE = /^[^._].*(?<!\.(d|test|spec))\.[cm]?[jt]s$/;
const VERSIONS_KEPT = 200;
const RETRY_BROKEN_MS = 10_000;

export interface CatalogEntry {
  bundle: Bundle;
  settings: SourceSettings;
  place?: Place;
}

export interface Scan {
  entries: CatalogEntry[];
  /** What is wrong with each file that is not among `entries`, by its path. */
  problems: Map<string, string>;
  /** Those of them that are refused for their name. */
  copies: { name: string; listedAs: string; problem: string }[];
}

type Homes = readonly SourceHome[];
type Listed = CatalogEntry & { path: string };

interface LoadedFile {
  stamp: string;
  inputs: string[];
  loadedAt: number;
  outcome: CatalogEntry | Error;
}

async function stampOf(files: string[]): Promise<string> {
  const stats = await Promise.all(files.map((file) => stat(file).catch(() => null)));
  return stats.map((found) => `${found?.ctimeMs} ${found?.size}`).join();
}

/**
 * The sources that this process can run: those in a folder, read again when they change, files that it is given, and
 * the built-in ones, each loaded when it is first asked for.
 */
export class Catalog {
  readonly #files = new Map<string, LoadedFile>();
  /** Code that has since been edited stays, so that a run which is pinned to it can go on. */
  readonly #versions = new LRUCache<string, CatalogEntry>({ max: VERSIONS_KEPT });
  readonly #scanning = new Mutex();

  constructor(
    private readonly threadPool: ThreadPool,
    private readonly folder: string | undefined,
    private readonly dataDirectory?: string,
  ) {}

  async load(file: string): Promise<CatalogEntry> {
    const outcome = await this.#loadIfChanged(file, 0);
    if (outcome instanceof Error) throw outcome;
    this.#versions.set(outcome.bundle.version, outcome);
    return outcome;
  }

  async #loadAfresh(file: string): Promise<CatalogEntry> {
    const bundle = await bundleSource(file);
    const settings = await this.#ask(bundle, (thread) => thread.select(bundle));
    const entry = { bundle, settings: { ...settings, usesSecrets: /\bsecret\b/.test(bundle.code) } };
    this.#versions.set(bundle.version, entry);
    return entry;
  }

  checkParams({ bundle }: CatalogEntry, params: Record<string, string>): Promise<Record<string, string>> {
    return this.#ask(bundle, async (thread) => {
      const { limits } = await thread.select(bundle);
      return thread.call("checkParams", [params], { seconds: Math.max(10, limits.handlerSeconds) });
    });
  }

  /** The folder's sources as they are now. `homes` decides between files that have one name. */
  scan(homes: Homes = []): Promise<Scan> {
    return this.#scanning.runExclusive(async () => {
      const scan: Scan = { entries: [], problems: new Map(), copies: [] };
      const claims = new Map<string, Listed[]>();
      for (const path of await this.#listFolder()) {
        const outcome = await this.#loadIfChanged(path);
        if (outcome instanceof Error) {
          // A file with no source in it is one that sources import.
          if (!outcome.message.includes(NO_SOURCE)) scan.problems.set(path, outcome.message);
          continue;
        }
        const { name } = outcome.settings;
        const place = { ...this.#placeOf(outcome), listedAs: basename(path) };
        claims.set(name, [...(claims.get(name) ?? []), { ...outcome, place, path }]);
      }
      for (const [name, claimants] of claims) await this.#awardName(scan, name, claimants, homes);
      return scan;
    });
  }

  /** A name that no file owns goes to its only claimant, or to the one that is named after it. */
  async #awardName(scan: Scan, name: string, claimants: Listed[], homes: Homes): Promise<void> {
    const owner = await this.#ownerOf(name, homes, true);
    const winner = claimants.find(({ bundle, path }) =>
      owner ? bundle.file === owner : claimants.length === 1 || parse(path).name === name,
    );
    if (winner) scan.entries.push(winner);
    for (const { path } of claimants.filter(({ bundle }) => bundle.file !== winner?.bundle.file)) {
      const problem = owner
        ? nameIsTaken(name, path, owner)
        : nameIsShared(
            name,
            claimants.map(({ path }) => path),
          );
      scan.problems.set(path, problem);
      scan.copies.push({ name, listedAs: basename(path), problem });
    }
  }

  /** The real path of the file that a name belongs to. One that is broken just now keeps its name. */
  async #ownerOf(name: string, homes: Homes, claimIsListed: boolean, claimant?: string): Promise<string | undefined> {
    const home = homes.find((known) => known.name === name);
    if (!home || isBuiltInFile(home.file)) return undefined;
    for (const path of pathsOfHome(home, { sources: this.folder, data: this.dataDirectory }, claimIsListed)) {
      const file = await realpath(path).catch(() => undefined);
      if (file === undefined) continue;
      if (file === claimant) return file;
      const outcome = await this.#loadIfChanged(path);
      if (outcome instanceof Error ? !outcome.message.includes(NO_SOURCE) : outcome.settings.name === name) return file;
    }
    return undefined;
  }

  #placeOf({ bundle }: CatalogEntry): Place {
    return this.dataDirectory ? { fromData: relative(this.dataDirectory, bundle.file) } : {};
  }

  /** The name under which the folder has a file. A folder that cannot be read is no reason to refuse that file. */
  async #listedAs(file: string): Promise<string | undefined> {
    for (const path of await this.#listFolder().catch(() => []))
      if ((await realpath(path).catch(() => path)) === file) return basename(path);
    return undefined;
  }

  /** Refuses a file, given by its real path, where the name belongs to another. */
  async requireOwnName(name: string, file: string, homes: Homes): Promise<void> {
    const owner = await this.#ownerOf(name, homes, (await this.#listedAs(file)) !== undefined, file);
    if (owner && owner !== file) throw new UsageError(nameIsTaken(name, file, owner));
  }

  /** The source in a file that a command has named. */
  async #offered(file: string, homes: Homes): Promise<CatalogEntry> {
    const entry = await this.load(file);
    await this.requireOwnName(entry.settings.name, entry.bundle.file, homes);
    return { ...entry, place: { ...this.#placeOf(entry), listedAs: await this.#listedAs(entry.bundle.file) } };
  }

  /** A built-in source, by its own name or as `NAME.LABEL`. */
  async builtIn(name: string): Promise<CatalogEntry | undefined> {
    const file = await builtInFile(name);
    const outcome = file === undefined ? undefined : await this.#loadIfChanged(file);
    // The folder also holds what those sources import.
    if (!outcome || (outcome instanceof Error && outcome.message.includes(NO_SOURCE))) return undefined;
    if (outcome instanceof Error) throw outcome;
    return { bundle: { ...outcome.bundle, name }, settings: { ...outcome.settings, name } };
  }

  async builtIns(): Promise<CatalogEntry[]> {
    const entries = await Promise.all([...(await builtInFiles()).keys()].map((name) => this.builtIn(name)));
    return entries.filter((entry) => entry !== undefined);
  }

  /** As `named`, where a source may also be outside the folder: in a file that a command offers, or was last run from. */
  async namedOnDisk(name: string, homes: Homes, offered?: string): Promise<CatalogEntry> {
    if (offered !== undefined && existsSync(offered)) return this.#offered(offered, homes);
    const home = homes.find((known) => known.name === name);
    const { entries, copies } = await this.scan(homes);
    const isListed = entries.some(({ settings }) => settings.name === name);
    if (isListed || !home || isBuiltInFile(home.file)) return this.named(name, homes);
    const owner = await this.#ownerOf(name, homes, false);
    if (!owner && copies.some((copy) => copy.name === name)) return this.named(name, homes);
    const entry = await this.load(owner ?? home.file);
    return entry.settings.name === name ? { ...entry, place: this.#placeOf(entry) } : this.named(name, homes);
  }

  /** A source of the folder, or else a built-in one. */
  async named(name: string, homes: Homes = []): Promise<CatalogEntry> {
    const { entries, problems, copies } = await this.scan(homes);
    const entry = entries.find(({ settings }) => settings.name === name);
    if (entry) return entry;
    const ownProblem = [...problems].find(([file]) => file.replace(/\.\w+$/, "").endsWith(`/${name}`));
    const problem = ownProblem?.[1] ?? copies.find((copy) => copy.name === name)?.problem;
    if (problem) throw new UsageError(problem);
    const builtIn = await this.builtIn(name);
    if (builtIn) return builtIn;
    const known = entries.map(({ settings }) => settings.name);
    const hint = this.folder ? `in CREEL_SOURCES. ${suggest(name, known)}` : "here. Give the path of its file";
    throw new NotFoundError([`There is no source "${name}" ${hint}`, ...problems.values()].join(". Could not load "));
  }

  /** The code that a run of the source `name` is pinned to. */
  async version(parserVersion: string, name: string): Promise<CatalogEntry | undefined> {
    if (this.#versions.get(parserVersion)?.settings.name !== name) {
      const builtIn = await this.builtIn(name);
      if (builtIn?.bundle.version === parserVersion) return builtIn;
      await this.scan();
    }
    return this.#versions.get(parserVersion);
  }

  async #listFolder(): Promise<string[]> {
    const { folder } = this;
    if (!folder) return [];
    const names = await readdir(folder).catch((error) => {
      throw new UsageError(`Cannot read the folder that CREEL_SOURCES names: ${messageOf(error)}`);
    });
    return names
      .filter((name) => SOURCE_FILE.test(name))
      .sort()
      .map((name) => join(folder, name));
  }

  async #loadIfChanged(file: string, retryBrokenMs = RETRY_BROKEN_MS): Promise<CatalogEntry | Error> {
    const known = this.#files.get(file);
    const stamp = await stampOf(known?.inputs ?? [file]);
    // The fault of a broken file may lie in an import, whose path is not known.
    if (known?.stamp === stamp && !(known.outcome instanceof Error && Date.now() >= known.loadedAt + retryBrokenMs))
      return known.outcome;
    const outcome = await this.#loadAfresh(file).catch((error: Error) => error);
    const inputs = outcome instanceof Error ? [file] : outcome.bundle.inputs;
    // The stamp is from before the reading, so that a save meanwhile shows. Where it lacks an import, one more load follows.
    this.#files.set(file, { inputs, outcome, stamp, loadedAt: Date.now() });
    return outcome;
  }

  async #ask<Result>(bundle: Bundle, question: (thread: Thread) => Promise<Result>): Promise<Result> {
    try {
      return await this.threadPool.use(question);
    } catch (error) {
      throw error instanceof SourceThrew || error instanceof ThreadDied
        ? new UsageError(`${bundle.file}: ${error.message}`)
        : error;
    }
  }
}
