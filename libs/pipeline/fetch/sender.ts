import { type HealthyAnswer, recordAnswers } from "../../ledger/domains/domains.ts";
import type { FetchOutcome } from "../../ledger/frontier/commit-fetches.ts";
import { failed, isTransientError } from "../../model/request.ts";
import { isGuest, isLoginStep } from "../../model/session.ts";
import { EndlessBody, FetchFault, LackError } from "../../net/engine.ts";
import { afterFault } from "../../policy/fetch/retries.ts";
import { messageOf, ServiceError, UsageError } from "../../util/errors.ts";
import type { Backends } from "../backends.ts";
import { throughOutages } from "../outages.ts";
import type { Attempt } from "./attempt.ts";
import type { RunCookies } from "./cookie-jar.ts";
import type { Engines } from "./engines.ts";
import type { HaltWatch } from "./halt-watch.ts";
import { interpret } from "./interpret.ts";
import { countingAttempts, takeTokens } from "./login-step.ts";
import { Outgoing } from "./outgoing.ts";
import type { Fetched } from "./pack-batch.ts";
import type { Permit, RateLimiter } from "./rate-limiter.ts";
import { Navigator, PageEnded } from "./rendering/navigator.ts";
import type { Renderer } from "./rendering/renderer.ts";
import type { RobotsCache } from "./robots-cache.ts";
import { SiteHealth } from "./site-health.ts";
import { type Prepared, type Received, StalePermit, transmit } from "./transmit.ts";

/** A source that allows its responses more time lets them come slowly for longer too. */
const DRIP_SHARE = 0.1;

export interface SenderOptions {
  engines: Engines;
  limiter: RateLimiter;
  halts: HaltWatch;
  robots: RobotsCache;
  /** Lets through the origin of a start URL that was written as `localhost` or an address. */
  trustsLiteralStarts: boolean;
  signal: AbortSignal;
}

function healthyAnswerOf({ claim, exchange }: Attempt, received: Received): HealthyAnswer | undefined {
  const { answer, backoff, response } = received;
  if (answer.kind !== "healthy" || !backoff) return undefined;
  const isRepeatable = !exchange.method && (response.status < 300 || response.status === 304);
  return { delayMs: backoff.delayMs, ...(isRepeatable && { request: claim.id }) };
}

/** Makes one exchange with a site, and says what follows from it. */
export class Sender {
  readonly #health = new SiteHealth();
  #renderer: Renderer | undefined;

  constructor(
    private readonly backends: Backends,
    private readonly options: SenderOptions,
  ) {}

  /** Does all that may be slow before a token is taken. Gives an outcome where the request cannot be made. */
  async prepare(
    attempt: Attempt,
    cookies: () => Promise<RunCookies>,
    hasCookies: boolean,
  ): Promise<Prepared | FetchOutcome> {
    try {
      const header = hasCookies && !isGuest(attempt.details) ? (await cookies()).headerFor(attempt.url.href) : "";
      return { cookies, ...(await this.#prepare(attempt, header)) };
    } catch (error) {
      if (error instanceof LackError) return attempt.end(failed("engine", error.message));
      if (error instanceof UsageError) return attempt.end(failed("secret", error.message));
      throw error;
    }
  }

  /** A fault of Creel's own on one response fails that request, which would otherwise be fetched for ever. */
  async send(prepared: Prepared, permit: Permit, isHeld: () => boolean): Promise<Fetched> {
    try {
      const exchange = (counted: Permit) => this.#exchange(prepared, counted, isHeld);
      const fetched = await countingAttempts(this.backends, prepared.attempt, permit, exchange);
      if (prepared.attempt.mayRender) fetched.outcome.counts = { ...fetched.outcome.counts, ...prepared.attempt.tally };
      return fetched;
    } catch (error) {
      if (error instanceof StalePermit || error instanceof ServiceError || this.options.signal.aborted) throw error;
      this.backends.log.trouble(error);
      return { outcome: prepared.attempt.end(failed("internal", prepared.outgoing.conceal(messageOf(error)))) };
    }
  }

  /** Keeps nothing of the response. Gives whether it showed the site to be well, or to be refusing. */
  async sendCanary(prepared: Prepared, permit: Permit, isHeld: () => boolean): Promise<boolean> {
    const { attempt } = prepared;
    const received = await transmit(this.backends, prepared, permit, isHeld, this.options.signal).catch((error) =>
      error instanceof FetchFault ? null : Promise.reject(error),
    );
    const healthy = received && healthyAnswerOf(attempt, received);
    if (!healthy) return received?.answer.kind === "refused";
    const answers = new Map([[attempt.claim.site.domain, healthy]]);
    await this.backends.ledger.transaction(async (transaction) => recordAnswers(transaction, answers));
    return true;
  }

  async #exchange(prepared: Prepared, permit: Permit, isHeld: () => boolean): Promise<Fetched> {
    const { attempt, outgoing } = prepared;
    let received: Received | null;
    try {
      received = await transmit(this.backends, prepared, permit, isHeld, this.options.signal);
      const { setCookies } = received.response;
      // A worker that has lost its lease may be of an older session.
      if (setCookies.length > 0 && (!attempt.claim.site.session || (isHeld() && !isGuest(attempt.details)))) {
        await this.#persist(async () => (await prepared.cookies()).take(attempt.url.href, setCookies));
      }
      if (attempt.mayRender) received = await this.#rendered(prepared, received, isHeld);
    } catch (error) {
      if (error instanceof PageEnded) return { outcome: attempt.end(error.ending) };
      if (!(error instanceof FetchFault)) throw error;
      this.backends.metrics.faults.inc({ source: attempt.run.settings.name, kind: error.kind });
      const fault = {
        kind: error.kind,
        reason: outgoing.conceal(error.message),
        isEndless: error instanceof EndlessBody,
      };
      const outcome = attempt.outcome(afterFault(attempt, fault));
      return { outcome: this.#health.afterFault(attempt, outcome, error) };
    }
    if (!received) return { outcome: attempt.toBrowser() };

    const { response, answer, isChallenge } = received;
    const answered = received;
    if (isLoginStep(attempt.details)) await this.#persist(() => takeTokens(this.backends, prepared, answered));
    const fetched = await interpret(this.backends, this.options.signal, prepared, received);
    const { outcome } = fetched;
    const kept = outcome.response;
    if (kept) kept.headers = await this.#persist(() => this.options.robots.withUsage(attempt, kept.headers));
    if (attempt.isRobots) return fetched;
    outcome.counts = { "network.bytes": response.wireBytes, ...outcome.counts };
    outcome.healthy = healthyAnswerOf(attempt, received);
    const isError = isTransientError(response.status) && answer.kind !== "refused" && !isChallenge;
    return { ...fetched, outcome: this.#health.afterAnswer(attempt, outcome, isError) };
  }

  async #prepare(attempt: Attempt, cookies: string): Promise<Omit<Prepared, "cookies">> {
    const outgoing = await Outgoing.of(this.backends, attempt);
    const request = await outgoing.request(cookies);
    const loginUrl = attempt.claim.site.session?.loginUrls[0];
    const trusted = this.options.trustsLiteralStarts && (await attempt.run.isLiteralStart(attempt.url, loginUrl));
    const dripMs = attempt.run.settings.limits.timeoutSeconds * 1000 * DRIP_SHARE;
    return {
      attempt,
      outgoing,
      sentCookies: cookies,
      engine: await this.options.engines.of(attempt),
      request: { trusted, dripMs, ...request },
    };
  }

  /** Null where the answer needs a browser, and the request is not yet in that queue. */
  async #rendered(prepared: Prepared, received: Received, isHeld: () => boolean): Promise<Received | null> {
    const { attempt } = prepared;
    const { engines, limiter, halts, robots, signal } = this.options;
    const { needsBrowser } = await import("./rendering/needs-browser.ts");
    if (!needsBrowser(attempt.details, received, attempt.run.settings.encoding)) return received;
    if (!attempt.claim.browser || !engines.browser) return null;
    const { Renderer } = await import("./rendering/renderer.ts");
    const navigator = new Navigator(this.backends, limiter, halts, robots);
    const tools = { backends: this.backends, navigator, prepare: this.#prepare.bind(this) };
    this.#renderer ??= new Renderer(tools, engines.browser, signal);
    return this.#renderer.render(prepared, received, isHeld);
  }

  #persist<Result>(work: () => Promise<Result>): Promise<Result> {
    return throughOutages(this.backends.log, this.options.signal, work);
  }
}
