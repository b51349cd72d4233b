import { Worker } from "node:worker_threads";
import type { PageResult } from "../../model/results.ts";
import { codeOf } from "../../util/errors.ts";
import { builtPath } from "../../util/package.ts";
import type { Bundle } from "../source/bundle.ts";
import type { SourceSettings } from "../source/settings.ts";
import { bundleId, type Calls, type FromThread, pageReceiver, type ThreadData } from "./protocol.ts";
import { PageClock, starvedMs } from "./thread-clock.ts";
import { MemoryGauge } from "./thread-memory.ts";
import { describeUserError } from "./user-error.ts";

const TICK_MS = 100;
const LOADING: CallLimits = { seconds: 60 };
/** Modules cannot be unloaded, so a thread is replaced after this many. */
const MAX_LOADED = 100;
/** Trees die young, and a small nursery would copy each of them several times. */
const NURSERY_MB = 24;
/**
 * V8 aborts the whole process when one allocation jumps past a thread's heap limit. So that limit is only a last
 * resort, set further out than the largest allocation, and the watchdog ends the thread first.
 */
const HEAP_HEADROOM_MB = 2048;

/** How a thread exits once earlier pages have left it holding more than its limit. */
export const EXIT_OUT_OF_MEMORY = 134;

/** The source's code threw. The thread is as it was. */
export class SourceThrew extends Error {
  override name = "SourceThrew";
}

/** The thread has ended, and the call with it. */
export class ThreadDied extends Error {
  override name = "ThreadDied";
  /** The place, among the call's tasks, of the page that was in hand. */
  page = 0;

  constructor(
    message: string,
    readonly timedOut = false,
  ) {
    super(message);
  }
}

export interface ThreadOptions {
  memoryMb: number;
  /** Gets what the source's code prints, which must stay out of standard output. */
  onOutput(text: string): void;
}

interface CallLimits {
  /** For the whole call, or for each of its pages. */
  seconds: number;
  onPage?(page: PageResult): void;
}

/** One worker thread, doing one call at a time within a time and a memory limit. */
export class Thread {
  readonly #worker: Worker;
  readonly #memoryMb: number;
  readonly #gauge: MemoryGauge;
  readonly #loaded = new Map<string, SourceSettings>();
  readonly #progress = new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT));
  readonly #systemId = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  #selected: string | undefined;
  #isPrepared = false;
  #isCheckingMemory = false;
  #listener: ((message: FromThread | ThreadDied) => void) | undefined;
  #death: ThreadDied | undefined;

  constructor({ memoryMb, onOutput }: ThreadOptions) {
    this.#memoryMb = memoryMb;
    this.#worker = new Worker(builtPath("libs/handlers/threads/thread-main.js"), {
      // The flags of a user's own program, such as its loader, are not for this thread.
      execArgv: [],
      stdout: true,
      stderr: true,
      workerData: {
        memoryBytes: this.#memoryBytes,
        progress: this.#progress,
        systemId: this.#systemId,
      } satisfies ThreadData,
      resourceLimits: { maxOldGenerationSizeMb: memoryMb + HEAP_HEADROOM_MB, maxYoungGenerationSizeMb: NURSERY_MB },
    });
    this.#gauge = new MemoryGauge(this.#worker);
    for (const stream of [this.#worker.stdout, this.#worker.stderr]) stream.setEncoding("utf8").on("data", onOutput);
    this.#worker.on("message", (message: FromThread) => this.#listener?.(message));
    this.#worker.on("error", (error) => {
      const death =
        codeOf(error) === "ERR_WORKER_OUT_OF_MEMORY" ? this.#outOfMemory() : new ThreadDied(describeUserError(error));
      if (!this.#listener) onOutput(`${death.message}\n`);
      this.#die(death);
    });
    this.#worker.on("exit", (code) =>
      this.#die(code === EXIT_OUT_OF_MEMORY ? this.#outOfMemory() : new ThreadDied(`it called process.exit(${code})`)),
    );
  }

  get #memoryBytes(): number {
    return (this.#memoryMb + NURSERY_MB) * 2 ** 20;
  }

  get isSpent(): boolean {
    return this.#death !== undefined || this.#loaded.size >= MAX_LOADED;
  }

  get #pageInHand(): number {
    return Atomics.load(this.#progress, 0);
  }

  /** Makes `bundle` the source that later calls are about. */
  async select(bundle: Bundle): Promise<SourceSettings> {
    const id = bundleId(bundle);
    const previous = this.#selected;
    this.#selected = undefined;
    let settings = this.#loaded.get(id);
    if (!settings) {
      settings = await this.call("load", [bundle], LOADING);
      this.#loaded.set(id, settings);
    } else if (previous !== id) {
      await this.call("select", [id], LOADING);
    }
    this.#selected = id;
    return settings;
  }

  async prepareToParse(): Promise<void> {
    if (!this.#isPrepared) await this.call("prepareToParse", [], LOADING);
    this.#isPrepared = true;
  }

  call<Name extends keyof Calls>(
    call: Name,
    parameters: Parameters<Calls[Name]>,
    limits: CallLimits,
  ): Promise<ReturnType<Calls[Name]>> {
    return new Promise((resolve, reject) => {
      if (this.#death) throw this.#death;
      this.#progress.fill(0);
      const watchdog = this.#watch(limits);
      const fromSent = pageReceiver();
      this.#listener = (message) => {
        if ("pages" in message) {
          for (const page of message.pages) limits.onPage?.(fromSent(page));
          return;
        }
        clearInterval(watchdog);
        this.#listener = undefined;
        if ("returned" in message) resolve(message.returned as ReturnType<Calls[Name]>);
        else reject("threw" in message ? new SourceThrew(message.threw) : message);
      };
      this.#worker.postMessage({ call, parameters });
    });
  }

  async close(): Promise<void> {
    this.#die(new ThreadDied("the parser is stopping"));
    await this.#worker.terminate();
  }

  #watch({ seconds }: CallLimits): NodeJS.Timeout {
    const clock = new PageClock(TICK_MS);
    return setInterval(() => {
      const now = { at: performance.now(), starvedMs: starvedMs(Atomics.load(this.#systemId, 0)) };
      const limit = seconds + Atomics.load(this.#progress, 1);
      if (clock.tick(this.#pageInHand, now) > limit * 1000)
        this.#die(new ThreadDied(`it ran for longer than the limit of ${limit} s`, true), clock.page);
      else void this.#checkMemory();
    }, TICK_MS);
  }

  async #checkMemory(): Promise<void> {
    // No thread holds more than the whole process does, so most are never interrupted.
    if (this.#isCheckingMemory || process.memoryUsage.rss() <= this.#memoryBytes) return;
    this.#isCheckingMemory = true;
    const listener = this.#listener;
    const bytes = await this.#gauge.read();
    this.#isCheckingMemory = false;
    // The inspector swallows a termination that comes while it measures.
    if (this.#death) void this.#worker.terminate();
    else if (bytes > this.#memoryBytes && listener === this.#listener) this.#die(this.#outOfMemory());
  }

  #outOfMemory(): ThreadDied {
    return new ThreadDied(`it ran out of memory, past CREEL_HANDLER_MEMORY_MB of ${this.#memoryMb}`);
  }

  #die(death: ThreadDied, page = this.#pageInHand): void {
    if (this.#death) return;
    if (this.#listener) death.page = page;
    this.#death = death;
    void this.#worker.terminate();
    this.#listener?.(death);
  }
}
