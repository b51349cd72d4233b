/** Keeps what V8 compiled of a bundle beside it, for the next process on the same Node. It only ever saves time. */
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { cachedDataVersionTag, deserialize, serialize } from "node:v8";
import { Script } from "node:vm";
import { getEnvironmentData, isMainThread, setEnvironmentData } from "node:worker_threads";
import { crc32 } from "node:zlib";

/** Functions are compiled at their first call, so a later save holds more. A thread is ended without warning. */
const SAVE_AFTER_MS = isMainThread ? 3000 : 300;
const CHECKSUM_BYTES = 4;
/** Where V8's data has the hash of its flags. */
const FLAGS_HASH = { start: 12, end: 16 };

/** Stands for V8's version, the processor's features, and the flags that the process started with. */
const V8_TAG = getEnvironmentData("creel.v8Tag") ?? cachedDataVersionTag();
setEnvironmentData("creel.v8Tag", V8_TAG);

interface Saved {
  /** The bundle's modules that had been run. */
  modules: Set<number>;
  compiled: Buffer;
}

/** V8 refuses what was compiled under other flags. Those that Creel sets concern only WebAssembly and the collector. */
function underCurrentFlags(compiled: Buffer): Buffer {
  new Script("").createCachedData().copy(compiled, FLAGS_HASH.start, FLAGS_HASH.start, FLAGS_HASH.end);
  return compiled;
}

export class CachedScript {
  readonly script: Script;
  readonly #cacheFile: string;
  readonly #sourceChecksum: number;
  readonly #modules: Set<number>;
  #timer: NodeJS.Timeout | undefined;

  /** The file must be ASCII. */
  constructor(file: string) {
    const source = readFileSync(file);
    const name = `${basename(file, ".js")}-${isMainThread ? "main" : "thread"}-${V8_TAG}`;
    this.#cacheFile = join(dirname(file), "cache", name);
    this.#sourceChecksum = crc32(source);
    const saved = this.#read();
    const cachedData = saved && underCurrentFlags(saved.compiled);
    this.script = new Script(source.toString("latin1"), { filename: file, cachedData });
    const isUsed = saved && !this.script.cachedDataRejected;
    this.#modules = isUsed ? saved.modules : new Set();
    if (!isUsed) this.#saveSoon();
  }

  /** Commands run different parts of a bundle, and the cache grows to hold them all. */
  readonly noteModule = (number: number): void => {
    if (this.#modules.has(number)) return;
    this.#modules.add(number);
    this.#saveSoon();
  };

  /** V8 trusts its input, so a file that is torn, or of another build, must not reach it. */
  #read(): Saved | undefined {
    try {
      const bytes = readFileSync(this.#cacheFile);
      const payload = bytes.subarray(CHECKSUM_BYTES);
      return bytes.readUInt32LE() === crc32(payload, this.#sourceChecksum) ? deserialize(payload) : undefined;
    } catch {
      return undefined;
    }
  }

  #saveSoon(): void {
    if (this.#timer) clearTimeout(this.#timer);
    else process.once("exit", this.#save);
    this.#timer = setTimeout(this.#save, SAVE_AFTER_MS).unref();
  }

  readonly #save = (): void => {
    process.off("exit", this.#save);
    this.#timer = undefined;
    let descriptor: number | undefined;
    try {
      mkdirSync(dirname(this.#cacheFile), { recursive: true });
      descriptor = openSync(this.#cacheFile, "w");
      const payload = serialize({ modules: this.#modules, compiled: this.script.createCachedData() } satisfies Saved);
      const checksum = Buffer.alloc(CHECKSUM_BYTES);
      checksum.writeUInt32LE(crc32(payload, this.#sourceChecksum));
      writeFileSync(descriptor, Buffer.concat([checksum, payload]));
    } catch {
      // An installation may well be read-only.
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  };
}
