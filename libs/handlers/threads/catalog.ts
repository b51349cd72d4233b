import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { join, parse, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { InvalidFields, NotFoundError, UsageError } from "../../util/errors.ts";
import { suggest } from "../../util/validate.ts";
import { builtInFile, builtInFiles, isBuiltInFile } from "../source/built-in.ts";
import { nameIsShared, nameIsTaken, type Place, pathsOfHome, type SourceHome } from "../source/home.ts";
import { type Asking, blamingFile, FileLoader, type LoadedFile, SLOW_IMPORT_MS, StillLoading } from "./file-loader.ts";
import { NO_SOURCE } from "./protocol.ts";
import { listCodeFiles } from "./source-folder.ts";
import type { ThreadPool } from "./thread-pool.ts";

const VERSIONS_KEPT = 1000;
const LISTING_PATIENCE_MS = 10_000;
const LOOK_AGAIN_MS = 250;

export interface CatalogEntry extends LoadedFile {
  place?: Place;
  /** In a rolling update, the newer code that another coordinator has, and that runs get in place of this. */
  newer?: { version: string; settings: LoadedFile["settings"] };
}

export interface Scan {
  entries: CatalogEntry[];
  /** What is wrong with each file that is not among `entries`, by its path. */
  problems: Map<string, string>;
  /** Those of them that may yet load. */
  loading: string[];
  /** Those of them that are refused for their name. */
  copies: { name: string; listedAs: string; problem: string }[];
}

type Homes = readonly SourceHome[];
type Listed = CatalogEntry & { path: string; listedAs: string };

function isHelper(outcome: CatalogEntry | Error): boolean {
  return outcome instanceof Error && outcome.message.includes(NO_SOURCE);
}

/** Of the files that are named after a source, the one that lies highest in the folder. */
function namesake(name: string, claimants: Listed[]): Listed | undefined {
  const depthOf = (listed: Listed | undefined) => listed?.listedAs.split("/").length;
  const [first, second] = claimants.filter(({ path }) => parse(path).name === name);
  return depthOf(first) === 1 || depthOf(first) !== depthOf(second) ? first : undefined;
}

/**
 * The sources that this process can run: those in a folder, read again when they change, files that it is given, and
 * the built-in ones, each loaded when it is first asked for.
 */
export class Catalog {
  readonly #loader: FileLoader;
  /** Code that has since been edited stays, so that a run which is pinned to it can go on. */
  readonly #versions = new LRUCache<string, CatalogEntry>({ max: VERSIONS_KEPT });

  constructor(
    private readonly threadPool: ThreadPool,
    private readonly folder: string | undefined,
    private readonly dataDirectory?: string,
  ) {
    this.#loader = new FileLoader(threadPool);
  }

  async load(file: string): Promise<CatalogEntry> {
    const outcome = await this.#outcomeOf(file);
    if (outcome instanceof Error) throw outcome;
    return outcome;
  }

  async checkParams(
    { bundle, settings }: CatalogEntry,
    params: Record<string, string>,
  ): Promise<Record<string, string>> {
    const seconds = Math.max(10, settings.limits.handlerSeconds);
    const checked = await this.threadPool
      .of(bundle.version)
      .use((thread) => thread.select(bundle).then(() => thread.call("checkParams", [params], { seconds })))
      .catch((error) => Promise.reject(blamingFile(bundle, error)));
    if ("faults" in checked) throw new InvalidFields(`${settings.name}: ${checked.message}`, checked.faults);
    return checked.params;
  }

  /** As `scan`, for work that a slow file must not hold up. */
  glance(homes: Homes = []): Promise<Scan> {
    return this.scan(homes, SLOW_IMPORT_MS);
  }

  /** The folder's sources as they are now. `homes` decides between files that have one name. */
  async scan(homes: Homes = [], patienceMs = LISTING_PATIENCE_MS): Promise<Scan> {
    const scan: Scan = { entries: [], problems: new Map(), loading: [], copies: [] };
    const claims = new Map<string, Listed[]>();
    const files = (await this.#listFolder()).map(async (file) => ({
      ...file,
      outcome: await this.#outcomeOf(file.path, { patienceMs, isPicky: file.listedAs.includes("/") }),
    }));
    for (const { path, listedAs, outcome } of await Promise.all(files)) {
      if (outcome instanceof Error) {
        if (!isHelper(outcome)) scan.problems.set(path, outcome.message);
        if (outcome instanceof StillLoading) scan.loading.push(path);
        continue;
      }
      const { name } = outcome.settings;
      const place = { ...this.#placeOf(outcome), listedAs };
      claims.set(name, [...(claims.get(name) ?? []), { ...outcome, place, path, listedAs }]);
    }
    for (const [name, claimants] of claims) await this.#awardName(scan, name, claimants, homes);
    return scan;
  }

  /** A name that no file owns goes to its only claimant, or to the one that is named after it. */
  async #awardName(scan: Scan, name: string, claimants: Listed[], homes: Homes): Promise<void> {
    // Nearly every file is where it was last run from, and has just been looked at.
    const place = homes.find((home) => home.name === name && !isBuiltInFile(home.file))?.place;
    const atHome = claimants.find(({ listedAs }) => listedAs === place?.listedAs);
    const owner = atHome?.bundle.file ?? (await this.#ownerOf(name, homes, true));
    const winner = owner
      ? claimants.find(({ bundle }) => bundle.file === owner)
      : claimants.length === 1
        ? claimants[0]
        : namesake(name, claimants);
    if (winner) scan.entries.push(winner);
    for (const { path, listedAs } of claimants.filter(({ bundle }) => bundle.file !== winner?.bundle.file)) {
      const problem = owner
        ? nameIsTaken(name, path, owner)
        : nameIsShared(
            name,
            claimants.map(({ path }) => path),
          );
      scan.problems.set(path, problem);
      scan.copies.push({ name, listedAs, problem });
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
      const outcome = await this.#outcomeOf(path, { patienceMs: SLOW_IMPORT_MS });
      if (outcome instanceof Error ? !isHelper(outcome) : outcome.settings.name === name) return file;
    }
    return undefined;
  }

  #placeOf({ bundle }: CatalogEntry): Place {
    return this.dataDirectory ? { fromData: relative(this.dataDirectory, bundle.file) } : {};
  }

  /** The name under which the folder has a file. A folder that cannot be read is no reason to refuse that file. */
  async #listedAs(file: string): Promise<string | undefined> {
    for (const { path, listedAs } of await this.#listFolder().catch(() => []))
      if ((await realpath(path).catch(() => path)) === file) return listedAs;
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
    const outcome = file === undefined ? undefined : await this.#outcomeOf(file);
    // The folder also holds what those sources import.
    if (!outcome || isHelper(outcome)) return undefined;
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
    const { entries, copies } = await this.glance(homes);
    const isListed = entries.some(({ settings }) => settings.name === name);
    if (isListed || !home || isBuiltInFile(home.file)) return this.named(name, homes);
    const owner = await this.#ownerOf(name, homes, false);
    if (!owner && copies.some((copy) => copy.name === name)) return this.named(name, homes);
    const entry = await this.load(owner ?? home.file);
    return entry.settings.name === name ? { ...entry, place: this.#placeOf(entry) } : this.named(name, homes);
  }

  /** A source of the folder, or else a built-in one. */
  async named(name: string, homes: Homes = []): Promise<CatalogEntry> {
    const { entries, problems, loading, copies } = await this.glance(homes);
    const entry = entries.find(({ settings }) => settings.name === name);
    if (entry) return entry;
    const ownProblem = [...problems].find(([file]) => parse(file).name === name);
    // A file that is still loading may turn out to be this source.
    const mayBeLoading = ownProblem
      ? loading.includes(ownProblem[0])
      : loading.length > 0 && !(await builtInFile(name));
    if (mayBeLoading) return sleep(LOOK_AGAIN_MS).then(() => this.named(name, homes));
    const problem = ownProblem?.[1] ?? copies.find((copy) => copy.name === name)?.problem;
    if (problem) throw new UsageError(problem);
    const builtIn = await this.builtIn(name);
    if (builtIn) return builtIn;
    const known = entries.map(({ settings }) => settings.name);
    const hint = this.folder ? `in CREEL_SOURCES. ${suggest(name, known)}` : "here. Give the path of its file";
    throw new NotFoundError([`There is no source "${name}" ${hint}`, ...problems.values()].join(". Could not load "));
  }

  /** The code that a run of the source `name` is pinned to. Unless it `waits`, a file that is slow to load is not seen yet. */
  async version(parserVersion: string, name: string, waits = true): Promise<CatalogEntry | undefined> {
    if (this.#versions.get(parserVersion)?.settings.name !== name) {
      const builtIn = await this.builtIn(name);
      if (builtIn?.bundle.version === parserVersion) return builtIn;
      while ((await this.glance()).loading.length > 0 && waits && !this.#versions.has(parserVersion))
        await sleep(LOOK_AGAIN_MS);
    }
    return this.#versions.get(parserVersion);
  }

  async #listFolder(): Promise<{ path: string; listedAs: string }[]> {
    const { folder, dataDirectory } = this;
    if (!folder) return [];
    return (await listCodeFiles(folder, dataDirectory)).map((listedAs) => ({ path: join(folder, listedAs), listedAs }));
  }

  async #outcomeOf(file: string, asking?: Asking): Promise<CatalogEntry | Error> {
    const outcome = await this.#loader.load(file, asking);
    if (!(outcome instanceof Error)) this.#versions.set(outcome.bundle.version, outcome);
    return outcome;
  }
}
