import { setTimeout as sleep } from "node:timers/promises";
import type { Locator, Page } from "playwright-core";
import { messageOf } from "../../util/errors.ts";
import { beforeDeadline } from "../deadline.ts";
import { FetchFault } from "../engine.ts";
import type { PageNetwork } from "./page-network.ts";

/** A page is at rest once it has asked for nothing for this long. */
const QUIET_MS = 300;
const POLL_MS = 50;
/** As for a server that says nothing. */
const HUNG_MS = 30_000;

export function isLostToNavigation(error: unknown): boolean {
  return /\bnavigati(?:on|ng)\b|context was destroyed/i.test(messageOf(error));
}

/** An open page, and the bounded things that can be done with it. */
export class Tab {
  /** The fields that hold a secret. */
  readonly secretFields: Locator[] = [];
  /** It was still asking for things when it was last waited for. */
  isRestless = false;

  constructor(
    readonly page: Page,
    private readonly network: PageNetwork,
    readonly signal: AbortSignal,
    private readonly isHeldBack: () => boolean,
    /** How much longer, in all, the page may wait for calls that Creel itself holds back. */
    private allowanceMs: number,
  ) {}

  /** Grows whenever a request begins or ends. */
  get activity(): number {
    return this.network.activity;
  }

  /** Runs code in the page. A page whose own script never yields ends here. */
  evaluate<Result>(code: string): Promise<Result> {
    return beforeDeadline({ timeoutMs: HUNG_MS, signal: this.signal }, "", () =>
      this.page.evaluate<Result>(code),
    ).catch((error) => {
      this.signal.throwIfAborted();
      throw error instanceof FetchFault ? new FetchFault("render", `The page hung for ${HUNG_MS / 1000} s`) : error;
    });
  }

  /**
   * Waits until the page is parsed and at rest. One that keeps asking gets `patienceMs`, besides its navigations
   * and the time for which Creel holds its calls back.
   */
  async settle(patienceMs: number): Promise<void> {
    const { network } = this;
    let seenActivity = -1;
    let quietSince = 0;
    let readySince = performance.now();
    for (;;) {
      const before = performance.now();
      await sleep(POLL_MS, undefined, { signal: this.signal });
      const isReady = network.navigating === 0 && (await this.#isParsed());
      const now = performance.now();
      const isExcused = isReady && this.allowanceMs > 0 && this.isHeldBack();
      if (isExcused) this.allowanceMs -= now - before;
      if (!isReady || isExcused || network.navigating > 0) [quietSince, readySince] = [now, now];
      else if (network.loading > 0 || network.activity !== seenActivity) quietSince = now;
      this.isRestless = now - quietSince < QUIET_MS;
      if (!this.isRestless || now - readySince >= patienceMs) return;
      seenActivity = network.activity;
    }
  }

  async #isParsed(): Promise<boolean> {
    try {
      return await this.evaluate('document.readyState !== "loading" && location.href !== "about:blank"');
    } catch (error) {
      if (isLostToNavigation(error)) return false;
      throw error;
    }
  }
}
