import { closeSync, mkdirSync, openSync, readFileSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { CreelError, codeOf, messageOf } from "../util/errors.ts";
import { lazyPackage } from "../util/lazy-package.ts";

const locks = lazyPackage<{ tryLock(descriptor: number): boolean }>("fs-native-extensions");

/** Locks an open file until it is closed, or this process dies. False where another process has it. */
export function tryLock(descriptor: number): boolean {
  return locks().tryLock(descriptor);
}

/** How other commands reach the process that owns a data directory. */
export interface Owner {
  pid: number;
  url: string;
  token: string;
}

/** All that an embedded Creel keeps. One process owns it at a time, by a lock that the system frees when it dies. */
export class DataDirectory {
  readonly path: string;
  readonly ledger: string;
  readonly store: string;
  readonly #ownerFile: string;
  readonly #migrationFile: string;
  #lock: number | undefined;

  constructor(path: string) {
    this.path = resolve(path);
    this.ledger = join(this.path, "ledger");
    this.store = join(this.path, "store");
    this.#ownerFile = join(this.path, "owner.json");
    this.#migrationFile = join(this.path, "migration.txt");
  }

  tryToOwn(): boolean {
    const descriptor = this.#guarded(() => {
      // The ledger holds cookies, and the owner's file a token.
      const isNew = mkdirSync(this.path, { recursive: true, mode: 0o700 });
      if (isNew) writeFileSync(join(this.path, ".gitignore"), "*\n");
      return openSync(join(this.path, "lock"), "a+");
    });
    if (!this.#guarded(() => tryLock(descriptor))) {
      closeSync(descriptor);
      return false;
    }
    this.#lock = descriptor;
    this.withdraw();
    return true;
  }

  /** As seen from the store, so it stays the same when the directory is moved or copied whole. */
  locateLedger(): string {
    return this.#guarded(() => relative(realpathSync(this.store), realpathSync(this.ledger)).replaceAll("\\", "/"));
  }

  announce(owner: Owner): void {
    this.#guarded(() => {
      writeFileSync(`${this.#ownerFile}.new`, JSON.stringify(owner), { mode: 0o600 });
      renameSync(`${this.#ownerFile}.new`, this.#ownerFile);
      rmSync(this.#migrationFile, { force: true });
    });
  }

  /** Tells the commands that wait for the owner why it does not answer yet. */
  announceMigration(step: string): void {
    this.#guarded(() => writeFileSync(this.#migrationFile, step));
  }

  withdraw(): void {
    for (const file of [this.#ownerFile, this.#migrationFile]) rmSync(file, { force: true });
  }

  /** Null while the owner is still starting, or already stopping. */
  readOwner(): Owner | null {
    try {
      return JSON.parse(readFileSync(this.#ownerFile, "utf8"));
    } catch (error) {
      if (codeOf(error) === "ENOENT" || error instanceof SyntaxError) return null;
      throw this.#unusable(error);
    }
  }

  /** The step that the owner is at, or "" where it is not migrating the ledger. */
  readMigration(): string {
    try {
      return readFileSync(this.#migrationFile, "utf8");
    } catch (error) {
      if (codeOf(error) === "ENOENT") return "";
      throw this.#unusable(error);
    }
  }

  disown(): void {
    if (this.#lock !== undefined) closeSync(this.#lock);
    this.#lock = undefined;
  }

  #guarded<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw this.#unusable(error);
    }
  }

  #unusable(error: unknown): CreelError {
    return new CreelError(
      `Cannot use the data directory ${this.path} (${messageOf(error)}). Mend that, or set CREEL_DATA_DIR to another`,
    );
  }
}
