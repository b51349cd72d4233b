import type { Locator } from "playwright-core";
import type { Action } from "../../model/rendering.ts";
import { messageOf } from "../../util/errors.ts";
import { tooLarge } from "../content-coding.ts";
import { beforeDeadline } from "../deadline.ts";
import { FetchFault } from "../engine.ts";
import { scrollDown } from "./scrolling.ts";
import type { Tab } from "./tab.ts";

const ACTION_SECONDS = 10;
const CLICKS = 20;
/** A button may be away or disabled while its rows are drawn. */
const COMEBACK_MS = 1000;
const MAX_ERROR_LENGTH = 300;

export interface ActionSettings {
  patienceMs: number;
  maxBytes: number;
  /** Gives a value with its secrets, for the page at that URL. */
  reveal(value: string, url: string): string;
}

/** Takes a request's actions on its page. */
export class Actor {
  /** What each `evaluate` gave, as JSON. */
  readonly results: string[] = [];

  constructor(
    private readonly tab: Tab,
    private readonly settings: ActionSettings,
  ) {}

  async perform(action: Action): Promise<void> {
    const { page } = this.tab;
    const { patienceMs } = this.settings;
    const timeout = (action.seconds ?? ACTION_SECONDS) * 1000;
    const on = (verb: string, selector: string, work: (element: Locator) => Promise<unknown>) =>
      this.#onElement(verb, selector, timeout, (matches) => work(matches.first()));

    if ("waitFor" in action)
      return on("wait for", action.waitFor, (one) => one.waitFor({ state: "attached", timeout }));
    if ("fill" in action) return on("fill", action.fill, (one) => this.#fill(one, action.value, timeout));
    if ("scroll" in action) return void (await scrollDown(this.tab, action.scroll, patienceMs));
    if ("clickWhile" in action) {
      const { clickWhile, max = CLICKS } = action;
      return this.#onElement("click", clickWhile, timeout, (matches) => this.#clickWhile(matches, max, timeout));
    }
    if ("press" in action) await page.keyboard.press(action.press);
    else if ("evaluate" in action) await this.#evaluate(action.evaluate, timeout);
    else if ("hover" in action) await on("hover over", action.hover, (one) => one.hover({ timeout }));
    else if ("click" in action) await on("click", action.click, (one) => one.click({ timeout, noWaitAfter: true }));
    else {
      const verb = `select ${JSON.stringify(action.value)} in`;
      await on(verb, action.select, (one) => one.selectOption(action.value, { timeout }));
    }
    await this.tab.settle(patienceMs);
  }

  async #fill(element: Locator, written: string, timeout: number): Promise<void> {
    // A handle dies with its document, so the value cannot land on a page that came meanwhile.
    const field = await element.elementHandle({ timeout });
    const value = this.settings.reveal(written, this.tab.page.url());
    if (value !== written) this.tab.secretFields.push(element);
    await field?.fill(value, { timeout });
  }

  /** Sites take such a button away, hide it or disable it when there is no more. */
  async #clickWhile(matches: Locator, max: number, timeout: number): Promise<void> {
    const usable = this.tab.page.locator("css=:not(:disabled, [aria-disabled=true])");
    const button = matches.and(usable).filter({ visible: true }).first();
    const isThere = () =>
      button.waitFor({ timeout: COMEBACK_MS }).then(
        () => true,
        (error: Error) => (error.name === "TimeoutError" ? button.isVisible() : Promise.reject(error)),
      );
    for (let clicks = 0; clicks < max && (await isThere()); clicks++) {
      await button.click({ timeout, noWaitAfter: true });
      await this.tab.settle(this.settings.patienceMs);
    }
  }

  async #evaluate(code: string, timeoutMs: number): Promise<void> {
    const { page, signal } = this.tab;
    const { maxBytes } = this.settings;
    const run = async (): Promise<string> => {
      const given = await page.evaluateHandle(code);
      return given.evaluate(
        async (value: unknown, most) =>
          (JSON.stringify(typeof value === "function" ? await value() : value) ?? "null").slice(0, most),
        maxBytes + 1,
      );
    };
    const json = await beforeDeadline({ timeoutMs, signal }, "The code to evaluate", run).catch((error) => {
      signal.throwIfAborted();
      // The code went to another page, or the browser is gone, which the next step finds.
      if (/context was destroyed|Cannot find context|has been closed/.test(messageOf(error))) return "null";
      const [why = ""] = messageOf(error)
        .replace(/^\w+\.evaluate\w*: /, "")
        .split("\n", 1);
      const said = why.slice(0, MAX_ERROR_LENGTH);
      throw new FetchFault("render", error instanceof FetchFault ? said : `The code to evaluate failed: ${said}`);
    });
    this.results.push(json);
    if (this.results.reduce((bytes, one) => bytes + Buffer.byteLength(one), 0) > maxBytes) throw tooLarge(maxBytes);
    // A page can replace JSON.stringify.
    JSON.parse(json);
  }

  /** Playwright's own messages are not passed on, since they repeat what was typed. */
  async #onElement(
    verb: string,
    selector: string,
    timeoutMs: number,
    work: (matches: Locator) => Promise<unknown>,
  ): Promise<void> {
    const subject = `Could not ${verb} ${JSON.stringify(selector)}`;
    await work(this.tab.page.locator(`css=${selector}`)).catch((error: Error) => {
      if (error.name === "TimeoutError") {
        const what = verb.startsWith("select") ? "element or option" : "element";
        throw new FetchFault("render", `${subject}: no such ${what} was ready within ${timeoutMs / 1000} s`);
      }
      if (/while parsing|not a valid selector/.test(error.message)) {
        throw new FetchFault("invalid", `${subject}: it is not a CSS selector`);
      }
      if (/not a <select>/.test(error.message)) {
        throw new FetchFault("invalid", `${subject}: it is not a <select>. Click a list that a script draws`);
      }
      throw error;
    });
  }
}
