import { setTimeout as sleep } from "node:timers/promises";
import type { Locator, Page } from "playwright-core";
import type { Action } from "../../model/rendering.ts";
import { messageOf } from "../../util/errors.ts";
import { beforeDeadline } from "../deadline.ts";
import { FetchFault } from "../engine.ts";
import type { PageNetwork } from "./page-network.ts";

/** A page is at rest once it has asked for nothing for this long. */
const QUIET_MS = 300;
const POLL_MS = 50;
const ACTION_SECONDS = 10;
/** As for a server that says nothing. */
const HUNG_MS = 30_000;

/** An open page, and the bounded things that can be done with it. */
export class Tab {
  /** The fields that hold a secret. */
  readonly secretFields: Locator[] = [];

  constructor(
    readonly page: Page,
    private readonly network: PageNetwork,
    private readonly signal: AbortSignal,
  ) {}

  /** Runs code in the page. A page whose own script never yields ends here. */
  evaluate<Result>(code: string): Promise<Result> {
    return beforeDeadline({ timeoutMs: HUNG_MS, signal: this.signal }, "", () =>
      this.page.evaluate<Result>(code),
    ).catch((error) => {
      this.signal.throwIfAborted();
      throw error instanceof FetchFault ? new FetchFault("render", `The page hung for ${HUNG_MS / 1000} s`) : error;
    });
  }

  /** Waits until the page is parsed and at rest. One that keeps asking gets `patienceMs`, besides its navigations. */
  async settle(patienceMs: number): Promise<void> {
    const { network } = this;
    let seenActivity = -1;
    let quietSince = 0;
    let readySince = performance.now();
    for (;;) {
      await sleep(POLL_MS, undefined, { signal: this.signal });
      const isReady = network.navigating === 0 && (await this.#isParsed());
      const now = performance.now();
      if (!isReady || network.navigating > 0) [quietSince, readySince] = [now, now];
      else if (network.loading > 0 || network.activity !== seenActivity) quietSince = now;
      if (now - quietSince >= QUIET_MS || now - readySince >= patienceMs) return;
      seenActivity = network.activity;
    }
  }

  /** `reveal` gives a value with its secrets, for the page at that URL. */
  async perform(action: Action, patienceMs: number, reveal: (value: string, url: string) => string): Promise<void> {
    if ("waitFor" in action) {
      await this.#onElement("wait for", action.waitFor, action, (element, timeout) =>
        element.waitFor({ state: "attached", timeout }),
      );
    } else if ("fill" in action) {
      await this.#onElement("fill", action.fill, action, async (element, timeout) => {
        // A handle dies with its document, so the value cannot land on a page that came meanwhile.
        const field = await element.elementHandle({ timeout });
        const value = reveal(action.value, this.page.url());
        if (value !== action.value) this.secretFields.push(element);
        await field?.fill(value, { timeout });
      });
    } else if ("scroll" in action) {
      await this.#scroll(action.scroll, patienceMs);
    } else {
      if ("press" in action) await this.page.keyboard.press(action.press);
      else
        await this.#onElement("click", action.click, action, (element, timeout) =>
          element.click({ timeout, noWaitAfter: true }),
        );
      await this.settle(patienceMs);
    }
  }

  async #isParsed(): Promise<boolean> {
    try {
      return await this.evaluate('document.readyState !== "loading" && location.href !== "about:blank"');
    } catch (error) {
      if (/navigat|context was destroyed/i.test(messageOf(error))) return false;
      throw error;
    }
  }

  async #scroll(times: number, patienceMs: number): Promise<void> {
    const toBottom = `(() => {
      const { scrollHeight } = document.scrollingElement ?? document.documentElement;
      scrollTo({ top: scrollHeight, behavior: "instant" });
      return new Promise((resolve) => requestAnimationFrame(() => resolve(scrollHeight)));
    })()`;
    let lastHeight = -1;
    for (let done = 0; done < times; done++) {
      const height = await this.evaluate<number>(toBottom);
      if (height === lastHeight) return;
      lastHeight = height;
      await this.settle(patienceMs);
    }
  }

  /** Playwright's own messages are not passed on, since they repeat what was typed. */
  async #onElement(
    verb: string,
    selector: string,
    { seconds = ACTION_SECONDS }: Action,
    work: (element: Locator, timeoutMs: number) => Promise<void>,
  ): Promise<void> {
    const subject = `Could not ${verb} ${JSON.stringify(selector)}`;
    await work(this.page.locator(`css=${selector}`).first(), seconds * 1000).catch((error: Error) => {
      if (error.name === "TimeoutError") {
        throw new FetchFault("render", `${subject}: no such element was ready within ${seconds} s`);
      }
      if (/while parsing|not a valid selector/.test(error.message)) {
        throw new FetchFault("invalid", `${subject}: it is not a CSS selector`);
      }
      throw error;
    });
  }
}
