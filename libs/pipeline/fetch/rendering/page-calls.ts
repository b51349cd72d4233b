import { Semaphore } from "async-mutex";
import type { Answer } from "../../../backends/rate-limits/buckets.ts";
import { recordAnswers, recordRefusal } from "../../../ledger/domains/domains.ts";
import type { ClaimedSite } from "../../../ledger/domains/site-facts.ts";
import { addCount } from "../../../model/counts.ts";
import { domainOf } from "../../../model/domain.ts";
import type { RefusedCall } from "../../../model/rendering.ts";
import { type Ending, failed } from "../../../model/request.ts";
import type { PageRequest } from "../../../net/browser/page-network.ts";
import type { EngineResponse } from "../../../net/engine.ts";
import type { Backends } from "../../backends.ts";
import { throughOutages } from "../../outages.ts";
import type { Attempt } from "../attempt.ts";
import type { Permit } from "../rate-limiter.ts";
import { answerOf, countResponse, type Prepared, StalePermit } from "../transmit.ts";
import type { Admission, Navigator } from "./navigator.ts";

/** For each domain, as in a browser. */
const CALLS_AT_ONCE = 6;

/** A 503 with no Retry-After is put down to its endpoint: a site with one broken widget would be paused by every page. */
function answerToCall(response: EngineResponse, sentAt: number): Answer {
  const answer = answerOf(response, sentAt, false);
  const isOwnFault = answer.kind === "refused" && response.status === 503 && answer.retryAfterMs === null;
  return isOwnFault ? { ...answer, kind: "error" } : answer;
}

/** Sends what one page asks for, under the robots.txt, the pauses and the budget of each call's own host. */
export class PageCalls {
  readonly refused: RefusedCall[] = [];
  readonly #sites = new Map<string, Promise<ClaimedSite>>();
  readonly #places = new Map<string, Semaphore>();
  readonly #asked = new Set<string>();
  /** Those that the page makes for the first time, and that are not sent yet. */
  readonly #unsent = new Set<PageRequest>();
  #admitting = 0;

  constructor(
    private readonly backends: Backends,
    private readonly navigator: Navigator,
    private readonly page: Attempt,
    private readonly isHeld: () => boolean,
  ) {
    this.#sites.set(page.url.origin, Promise.resolve(page.claim.site));
  }

  /** Whether the page waits for Creel, and not for its site. A call that it repeats is polling, and not waited for. */
  get isHeldBack(): boolean {
    return this.#admitting > 0 && this.#unsent.size > 0;
  }

  /** Gives an ending where the call may not be sent. */
  call(
    request: PageRequest,
    prepared: Omit<Prepared, "cookies">,
    signal: AbortSignal,
  ): Promise<EngineResponse | Ending> {
    return this.#tracked(request, async () => {
      const { attempt } = prepared;
      const cleared = await this.#waitFor(this.navigator.clearCall(this.page, attempt, this.#sites, signal));
      if ("reason" in cleared) return cleared;
      const domain = domainOf(request.url);
      const places = this.#places.get(domain) ?? new Semaphore(CALLS_AT_ONCE);
      this.#places.set(domain, places);
      return places.runExclusive(() =>
        this.#send(
          request,
          () => this.navigator.admitCall(this.page, cleared, signal),
          (admitted) => this.#exchange({ ...prepared, attempt: admitted.attempt }, admitted.permit, signal),
        ),
      );
    });
  }

  /** For a frame, or a navigation after the first. */
  navigate<Result>(
    request: PageRequest,
    wanted: Attempt,
    signal: AbortSignal,
    exchange: (admitted: Admission) => Promise<Result>,
  ): Promise<Result | Ending> {
    return this.#tracked(request, () =>
      this.#send(request, () => this.navigator.admit(this.page, wanted, signal), exchange),
    );
  }

  /** What still waits as the page is read will never be sent. */
  close(): void {
    for (const request of this.#unsent)
      this.#refuse(request, failed("rate", "its turn had not come when the page was read"));
    this.#unsent.clear();
  }

  async #tracked<Result>(request: PageRequest, work: () => Promise<Result | Ending>): Promise<Result | Ending> {
    const key = `${request.method} ${request.url} ${request.body?.toString("latin1") ?? ""}`;
    if (!this.#asked.has(key)) this.#unsent.add(request);
    this.#asked.add(key);
    const result = await work().finally(() => this.#unsent.delete(request));
    if (isEnding(result)) this.#refuse(request, result);
    return result;
  }

  async #send<Result>(
    request: PageRequest,
    admit: () => Promise<Admission | Ending>,
    exchange: (admitted: Admission) => Promise<Result>,
  ): Promise<Result | Ending> {
    for (;;) {
      const admitted = await this.#waitFor(admit());
      if ("reason" in admitted) return admitted;
      const { permit } = admitted;
      const sent = (): void => {
        this.#unsent.delete(request);
        addCount(this.page.tally, "network.calls");
        permit.sent();
      };
      try {
        return await exchange({ ...admitted, permit: { ...permit, sent } });
      } catch (error) {
        if (!(error instanceof StalePermit && this.isHeld())) throw error;
      }
    }
  }

  #waitFor<Result>(admission: Promise<Result>): Promise<Result> {
    this.#admitting += 1;
    return admission.finally(() => {
      this.#admitting -= 1;
    });
  }

  #refuse({ kind, url }: PageRequest, { cause, reason }: Ending): void {
    if (kind === "navigation") return;
    addCount(this.page.tally, "network.callsRefused");
    this.refused.push({ url: url.href, cause, reason });
  }

  async #exchange(
    { attempt, engine, request }: Omit<Prepared, "cookies">,
    permit: Permit,
    signal: AbortSignal,
  ): Promise<EngineResponse> {
    const plan = { keep: "whole", maxBytes: attempt.run.settings.limits.maxBytes } as const;
    let sentAt = performance.now();
    const onSend = (): void => {
      if (!permit.isValid() || !this.isHeld()) throw new StalePermit();
      sentAt = performance.now();
      permit.sent();
    };
    const response = await engine.fetch({ ...request, signal, onSend, onHead: () => plan }).catch(async (error) => {
      // Its token stays spent, and there is no answer to learn from.
      await permit.leave({ kind: "unused" });
      throw error;
    });
    const answer = answerToCall(response, sentAt);
    const backoff = await permit.leave(answer);
    countResponse(this.backends, attempt, response, sentAt);

    const { ledger, log } = this.backends;
    const { site } = attempt.claim;
    const persist = (work: () => Promise<void>) => throughOutages(log, signal, work);
    if (answer.kind === "refused") {
      site.refusedInARow += 1;
      const learned = backoff ?? { ...site.backoff, pausedForMs: answer.retryAfterMs ?? 1000 };
      await persist(() => recordRefusal(ledger, site.domain, learned));
    } else if (answer.kind === "healthy" && backoff && site.refusedInARow > 0) {
      // A host that only pages call has no request of its own to show that it is well again.
      site.refusedInARow = 0;
      const answers = new Map([[site.domain, { delayMs: backoff.delayMs }]]);
      await persist(() => ledger.transaction(async (transaction) => recordAnswers(transaction, answers)));
    }
    return response;
  }
}

export function isEnding(result: unknown): result is Ending {
  return typeof result === "object" && result !== null && "reason" in result;
}
