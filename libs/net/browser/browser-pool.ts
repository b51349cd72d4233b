import { setTimeout as sleep } from "node:timers/promises";
import { Semaphore } from "async-mutex";
import type { Browser, BrowserContext, BrowserContextOptions } from "playwright-core";
import { messageOf, ServiceError } from "../../util/errors.ts";
import { beforeDeadline } from "../deadline.ts";
import { FetchFault } from "../engine.ts";
import { launchChromium } from "./chromium.ts";

const PAGES_A_BROWSER = 200;
const IDLE_MS = 60_000;
/** A browser that takes longer to close a page is taken for hung. */
const CLOSE_MS = 10_000;
const PROBE_MS = 1000;

/** The browser died under a page, which may not be to blame. */
export class BrowserLost extends FetchFault {
  constructor() {
    super("render", "The browser died while it had the page open");
  }
}

interface Generation {
  browser: Promise<Browser>;
  pagesGiven: number;
  pagesOpen: number;
}

export interface BrowserPoolOptions {
  path: string;
  /** The most that are open at once. */
  pages: number;
  warn(message: string): void;
}

/** Gives each page a context of its own, in a browser that starts when needed and is replaced as it ages or idles. */
export class BrowserPool {
  readonly #places: Semaphore;
  readonly #living = new Set<Generation>();
  #current: Generation | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(readonly options: BrowserPoolOptions) {
    this.#places = new Semaphore(options.pages);
  }

  /** The time limit begins once there is a place and a browser. */
  use<Result>(
    limits: { timeoutMs: number; signal: AbortSignal },
    settings: BrowserContextOptions,
    work: (context: BrowserContext, signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    return this.#places.runExclusive(async () => {
      limits.signal.throwIfAborted();
      const generation = this.#enter();
      let browser: Browser | undefined;
      let context: Promise<BrowserContext> | undefined;
      try {
        browser = await generation.browser;
        const opening = browser.newContext(settings);
        context = opening;
        return await beforeDeadline(limits, "The page", async (signal) => work(await opening, signal));
      } catch (error) {
        limits.signal.throwIfAborted();
        throw browser && (await hasDied(browser)) ? new BrowserLost() : error;
      } finally {
        this.#leave(generation, context !== undefined && (await closesInTime(context)));
      }
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#idleTimer);
    await Promise.all(Array.from(this.#living, (generation) => this.#end(generation)));
  }

  #enter(): Generation {
    if (this.#closed) throw new ServiceError("The browser was closed.");
    clearTimeout(this.#idleTimer);
    const generation = this.#current ?? this.#launch();
    generation.pagesOpen += 1;
    this.#current = ++generation.pagesGiven < PAGES_A_BROWSER ? generation : undefined;
    return generation;
  }

  #launch(): Generation {
    const { path, warn } = this.options;
    const browser = launchChromium(path, warn).then(
      (launched) => launched.on("disconnected", () => this.#retire(generation)),
      (error) => {
        const why = messageOf(error).split("\n", 1)[0];
        throw new FetchFault("render", `Chromium (${path}) could not be started: ${why}`);
      },
    );
    const generation = { browser, pagesGiven: 0, pagesOpen: 0 };
    this.#living.add(generation);
    return generation;
  }

  #leave(generation: Generation, isWell: boolean): void {
    generation.pagesOpen -= 1;
    if (!isWell || generation !== this.#current) this.#retire(generation);
    else if (generation.pagesOpen === 0) this.#idleTimer = setTimeout(() => this.#retire(generation), IDLE_MS).unref();
  }

  #retire(generation: Generation): void {
    if (this.#current === generation) this.#current = undefined;
    if (generation.pagesOpen === 0) void this.#end(generation);
  }

  /** Playwright kills a browser that will not close, and removes its profile. */
  async #end(generation: Generation): Promise<void> {
    await generation.browser.then((browser) => browser.close()).catch(() => {});
    this.#living.delete(generation);
  }
}

/** A call may fail a moment before the browser's end is noticed, so the browser is asked something first. */
async function hasDied(browser: Browser): Promise<boolean> {
  const answered = browser.newBrowserCDPSession().then((session) => session.detach());
  await Promise.race([answered.catch(() => {}), sleep(PROBE_MS, undefined, { ref: false })]);
  return !browser.isConnected();
}

function closesInTime(context: Promise<BrowserContext>): Promise<boolean> {
  const closed = context.then((open) => open.close()).then(() => true);
  return Promise.race([closed.catch(() => false), sleep(CLOSE_MS, false, { ref: false })]);
}
