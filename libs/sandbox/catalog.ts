import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { Mutex } from "async-mutex";
import { LRUCache } from "lru-cache";
import { messageOf, NotFoundError, UsageError } from "../errors/errors.ts";
import { builtInFile, builtInFiles, isBuiltInFile } from "../source/built-in.ts";
import { type Bundle, bundleSource } from "../source/bundle.ts";
import type { SourceSettings } from "../source/settings.ts";
import { suggest } from "../values/validate.ts";
import { NO_SOURCE } from "./protocol.ts";
import type { Sandbox } from "./sandbox.ts";
import { SourceThrew, type Thread, ThreadDied } from "./thread.ts";

const SOURCE_FILE = /^[^._].*(?<!\.(d|test|spec))\.[cm]?[jt]s$/;
const VERSIONS_KEPT = 200;
const RETRY_BROKEN_MS = 10_000;

export interface CatalogEntry {
  bundle: Bundle;
  settings: SourceSettings;
}

interface LoadedFile {
  stamp: string;
  inputs: string[];
  retryAt: number;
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
    private readonly sandbox: Sandbox,
    private readonly folder: string | undefined,
  ) {}

  async load(file: string): Promise<CatalogEntry> {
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

  /** The folder's sources as they are now, and what is wrong with the files that could not be loaded. */
  scan(): Promise<{ entries: CatalogEntry[]; problems: Map<string, string> }> {
    return this.#scanning.runExclusive(async () => {
      const [entries, problems] = [new Map<string, CatalogEntry>(), new Map<string, string>()];
      for (const file of await this.#listFolder()) {
        const outcome = await this.#loadIfChanged(file);
        if (outcome instanceof Error) {
          // A file with no source in it is one that sources import.
          if (!outcome.message.includes(NO_SOURCE)) problems.set(file, outcome.message);
          continue;
        }
        const twin = entries.get(outcome.settings.name);
        if (twin) problems.set(file, `${file}: the name "${outcome.settings.name}" is taken by ${twin.bundle.file}`);
        else entries.set(outcome.settings.name, outcome);
      }
      return { entries: [...entries.values()], problems };
    });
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

  /** A source of the folder, or else the one that `lastFile` holds, or else a built-in one. */
  async named(name: string, lastFile?: string): Promise<CatalogEntry> {
    const { entries, problems } = await this.scan();
    const isUsersFile = lastFile !== undefined && !isBuiltInFile(lastFile);
    const entry =
      entries.find(({ settings }) => settings.name === name) ?? (isUsersFile ? await this.load(lastFile) : undefined);
    if (entry?.settings.name === name) return entry;
    const ownProblem = [...problems].find(([file]) => file.replace(/\.\w+$/, "").endsWith(`/${name}`));
    if (ownProblem) throw new UsageError(ownProblem[1]);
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

  async #loadIfChanged(file: string): Promise<CatalogEntry | Error> {
    const known = this.#files.get(file);
    const stamp = await stampOf(known?.inputs ?? [file]);
    // The fault of a broken file may lie in an import, whose path is not known.
    if (known?.stamp === stamp && !(known.outcome instanceof Error && Date.now() > known.retryAt)) return known.outcome;
    const outcome = await this.load(file).catch((error: Error) => error);
    const inputs = outcome instanceof Error ? [file] : outcome.bundle.inputs;
    // The stamp is from before the reading, so that a save meanwhile shows. Where it lacks an import, one more load follows.
    this.#files.set(file, { inputs, outcome, stamp, retryAt: Date.now() + RETRY_BROKEN_MS });
    return outcome;
  }

  async #ask<Result>(bundle: Bundle, question: (thread: Thread) => Promise<Result>): Promise<Result> {
    try {
      return await this.sandbox.use(question);
    } catch (error) {
      throw error instanceof SourceThrew || error instanceof ThreadDied
        ? new UsageError(`${bundle.file}: ${error.message}`)
        : error;
    }
  }
}
