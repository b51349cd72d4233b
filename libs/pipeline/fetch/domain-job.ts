import type { Jobs } from "../../backends/queue/queue.ts";
import type { RateLimit } from "../../backends/rate-limits/buckets.ts";
import type { FetchQueue } from "../../ledger/db/fragments.ts";
import { wakeDomainIn } from "../../ledger/domains/domains.ts";
import type { FetchClaim } from "../../ledger/frontier/claim-fetches.ts";
import { LAPSED } from "../../model/session.ts";
import { withOnError } from "../../policy/fetch/on-error.ts";
import { needsCanary } from "../../policy/fetch/refusals.ts";
import type { LeaseKeeper } from "../lease-keeper.ts";
import { fetchJobsFor, wake } from "../wake.ts";
import type { Attempt } from "./attempt.ts";
import { canaryFor } from "./canary.ts";
import type { Claimer } from "./claimer.ts";
import type { RunCookies } from "./cookie-jar.ts";
import type { Flusher } from "./flusher.ts";
import { afterResponse } from "./outcomes.ts";
import type { Fetched } from "./pack-batch.ts";
import { type PlanningTools, planBatch } from "./plan-batch.ts";
import type { Permit, RateLimiter } from "./rate-limiter.ts";
import type { Sender } from "./sender.ts";
import { StalePermit } from "./transmit.ts";

/** After this long a job goes to the back of the queue. */
const JOB_MS = 3000;
/** A batch is about this much work, so that priorities, pauses and other lanes are not kept waiting. */
const BATCH_MS = 1000;
const MAX_BATCH = 100;
/** What is sent after a lapse, and before a parser has seen that, is sent in vain. */
const MAX_UNSEEN_BATCH = 8;
/** A longer wait is a time in the ledger, which the sweep acts on this much ahead. */
const LONGEST_SLEEP_MS = 5000;
const WAKE_AHEAD_MS = 2500;

export interface DomainJobTools extends PlanningTools {
  queue: FetchQueue;
  leases: LeaseKeeper;
  claimer: Claimer;
  flusher: Flusher;
  limiter: RateLimiter;
  sender: Sender;
  /** Leaves this job's place in the process to another meanwhile. */
  sleep(ms: number): Promise<void>;
  isStopping(): boolean;
}

interface Send {
  attempt: Attempt;
  crawlDelayMs: number;
}

/** One fetch job at one domain: it claims a batch, fetches it as tokens allow, and claims again. */
export class DomainJob {
  readonly #began = performance.now();
  readonly #unsettled = new Set<FetchClaim>();
  readonly #cookies = new Map<number, Promise<RunCookies>>();
  /** Of the batch in hand. */
  #settled = 0;
  #ticket = 0;
  #sleptForTokensMs = 0;
  #hasWokenNextLane = false;
  /** Set where the rest of the batch was claimed on facts that no longer hold. */
  #batchIsStale = false;
  /** The batch is all that the domain had, and whatever is queued later wakes it again. */
  #isLastBatch = false;
  /** Only a parser can tell whether the session still holds, so it gets each batch at once. */
  #mayLapseUnseen = false;
  #isOver = false;

  constructor(
    private readonly tools: DomainJobTools,
    private readonly job: Jobs["fetch"],
  ) {}

  async run(): Promise<void> {
    const { claimer, flusher, backends } = this.tools;
    // With room for two, a chain of single links shows at once that nothing else waits.
    let room = 2;
    while (!this.#isOver && !this.tools.isStopping()) {
      if (performance.now() - this.#began > JOB_MS) {
        // Lanes that mostly wait for tokens are too many, and merge into the first.
        return wake(backends, this.tools.queue, [
          this.#sleptForTokensMs > JOB_MS / 2 ? { ...this.job, lane: 0 } : this.job,
        ]);
      }
      await flusher.room();
      const wasFlushed = flusher.isFlushed(this.#ticket);
      const claims = await claimer.claim(this.job.domain, room);
      if (claims.length === 0 && wasFlushed) return;
      this.#isLastBatch = wasFlushed && claims.length < room && this.tools.queue === "fetch";
      const batchBegan = performance.now();
      const settled = await this.#work(claims, claims.length === room);
      const fits = Math.floor((BATCH_MS * settled) / (performance.now() - batchBegan + 1));
      // Requests that wait on these outcomes, for a response or for robots.txt, can be claimed only after the commit.
      if (claims.length < room || this.#batchIsStale || this.#mayLapseUnseen) await flusher.flushed(this.#ticket);
      if (this.#isLastBatch && settled === claims.length && !this.#batchIsStale) return;
      room = Math.max(1, Math.min(fits, room * 4, this.#mayLapseUnseen ? MAX_UNSEEN_BATCH : MAX_BATCH));
    }
  }

  /** Gives how many of the claims were settled. The rest are handed back. */
  async #work(claims: FetchClaim[], isFull: boolean): Promise<number> {
    for (const claim of claims) this.#unsettled.add(claim);
    this.#settled = 0;
    this.#cookies.clear();
    this.#batchIsStale = false;
    try {
      const sends: Send[] = [];
      for (const { attempt, plan } of await planBatch(this.tools, claims, (run) => this.#cookiesOf(run))) {
        if (plan.to === "settle") this.#settle(attempt, { outcome: plan.outcome });
        else if (plan.to === "reuse") await this.#reuse(attempt, plan.stored);
        else sends.push({ attempt, crawlDelayMs: plan.crawlDelayMs });
      }
      await this.#sendInTurn(sends, isFull);
      return this.#settled;
    } finally {
      await this.#handBack([...this.#unsettled]);
    }
  }

  /** Those that still wait when the batch is overdue go to other lanes, so that a slow answer holds up no other. */
  async #sendInTurn(waiting: Send[], isFull: boolean): Promise<void> {
    const overdue = setTimeout(async () => {
      const rest = waiting.splice(0).map(({ attempt }) => attempt.claim);
      const rateLimit = rest[0]?.site.rateLimit;
      await this.#handBack(rest);
      if (rateLimit) wake(this.tools.backends, this.tools.queue, fetchJobsFor(this.job.domain, rateLimit, rest.length));
    }, 2 * BATCH_MS);
    try {
      for (let next = waiting.shift(); next && !this.#isOver && !this.tools.isStopping(); next = waiting.shift()) {
        await this.#send(next, isFull);
        if (this.#batchIsStale) return;
      }
    } catch (error) {
      if (!(error instanceof StalePermit)) throw error;
      this.#batchIsStale = true;
    } finally {
      clearTimeout(overdue);
    }
  }

  #handBack(claims: FetchClaim[]): Promise<void> {
    for (const claim of claims) this.#unsettled.delete(claim);
    return this.tools.leases.release(claims);
  }

  async #reuse(attempt: Attempt, { run, own, ...response }: NonNullable<FetchClaim["stored"]>): Promise<void> {
    if (!own) response.headers = await this.tools.robots.withUsage(attempt, response.headers);
    const outcome = await afterResponse(attempt, response, "fromStore");
    this.tools.backends.metrics.reuses.inc({ source: attempt.run.settings.name, how: "stored" });
    this.#settle(attempt, {
      outcome: Object.assign(
        outcome,
        own ? { responseRun: run } : { response: { ...response, url: attempt.pageUrl(response.url) } },
      ),
    });
  }

  async #send({ attempt, crawlDelayMs }: Send, hasBacklog: boolean): Promise<void> {
    const { sender, flusher, leases, backends } = this.tools;
    const { claim } = attempt;
    const rateLimit = { ...claim.site.rateLimit, intervalMs: Math.max(claim.site.rateLimit.intervalMs, crawlDelayMs) };
    if (needsCanary(claim.site)) {
      await this.#sendCanary(attempt, rateLimit);
      if (this.#batchIsStale || this.#isOver) return;
    }
    const prepared = await this.#prepare(attempt);
    if ("claim" in prepared) return this.#settle(attempt, { outcome: prepared });

    await flusher.room();
    const sleptBefore = this.#sleptForTokensMs;
    const permit = await this.#waitForPermit(claim, rateLimit);
    if (!permit) return;
    if (
      hasBacklog &&
      !this.#hasWokenNextLane &&
      claim.site.rateLimit.concurrency > 1 &&
      this.#sleptForTokensMs === sleptBefore
    ) {
      this.#hasWokenNextLane = true;
      wake(backends, this.tools.queue, [{ ...this.job, lane: (this.job.lane + 1) % claim.site.rateLimit.concurrency }]);
    }
    const fetched = await sender.send(prepared, permit, () => leases.isHeld(claim));
    if (crawlDelayMs !== claim.site.crawlDelayMs && !attempt.isRobots) {
      fetched.outcome.site ??= { event: "crawl-delay", origin: claim.origin, crawlDelayMs };
    }
    this.#settle(attempt, fetched);
  }

  /** What it shows of the site outdates the batch. */
  async #sendCanary(instead: Attempt, rateLimit: RateLimit): Promise<void> {
    const { sender, leases } = this.tools;
    const canary = await canaryFor(this.tools, instead);
    const prepared = canary && (await this.#prepare(canary));
    if (!prepared || "claim" in prepared) return;
    const permit = await this.#waitForPermit(instead.claim, rateLimit);
    if (permit) this.#batchIsStale = await sender.sendCanary(prepared, permit, () => leases.isHeld(instead.claim));
  }

  #prepare(attempt: Attempt): ReturnType<Sender["prepare"]> {
    const { run, site } = attempt.claim;
    return this.tools.sender.prepare(attempt, () => this.#cookiesOf(run), site.hasCookies || this.#cookies.has(run));
  }

  /** Gives null where the batch must be claimed anew, or the wait is too long to sleep through, which ends the job. */
  async #waitForPermit(claim: FetchClaim, rateLimit: RateLimit): Promise<Permit | null> {
    const { limiter, leases, backends } = this.tools;
    const began = performance.now();
    // The ledger's pause holds even if the bucket never heard of it.
    const pausedForMs = claim.site.backoff.pausedForMs;
    let entry =
      pausedForMs > 0 ? ({ on: "pause", waitMs: pausedForMs } as const) : await limiter.enter(claim, rateLimit);
    while ("waitMs" in entry) {
      if (performance.now() - began + entry.waitMs > LONGEST_SLEEP_MS || this.tools.isStopping()) {
        this.#isOver = true;
        await wakeDomainIn(backends.ledger, claim.site.domain, entry.waitMs - WAKE_AHEAD_MS, this.tools.queue);
        return null;
      }
      if (entry.waitMs > 0) await this.tools.sleep(entry.waitMs);
      if (entry.on === "token") this.#sleptForTokensMs += entry.waitMs;
      // A run may have been paused, or a pause lengthened, meanwhile: claim anew.
      if (entry.on === "pause" || entry.on === "halt" || this.tools.isStopping()) {
        this.#batchIsStale = true;
        return null;
      }
      entry = await limiter.enter(claim, rateLimit);
    }
    backends.metrics.tokenWaitSeconds.observe((performance.now() - began) / 1000);
    if (!leases.mayBeForgotten(claim)) return entry;
    this.#batchIsStale = true;
    await entry.leave({ kind: "unused" });
    return null;
  }

  #cookiesOf(run: number): Promise<RunCookies> {
    const load = async (): Promise<RunCookies> => {
      const { RunCookies } = await import("./cookie-jar.ts");
      return RunCookies.load(this.tools.backends.ledger, run, this.job.domain);
    };
    const cookies = this.#cookies.get(run) ?? load();
    this.#cookies.set(run, cookies);
    cookies.catch(() => this.#cookies.delete(run));
    return cookies;
  }

  #settle({ claim, run, details }: Attempt, fetched: Fetched): void {
    const { site, next, response } = fetched.outcome;
    const cause = "cause" in next ? next.cause : undefined;
    const mayHaveLapsed = cause === LAPSED || (claim.site.session && response?.status === 401);
    if ((site && site.event !== "crawl-delay") || cause === "refused" || mayHaveLapsed) this.#batchIsStale = true;
    if (run.settings.session?.hasExpired) this.#mayLapseUnseen = true;
    fetched.outcome.next = withOnError(claim.kind, details, next);
    fetched.outcome.endsJob = this.#isLastBatch;
    this.#unsettled.delete(claim);
    this.#settled += 1;
    this.#ticket = this.tools.flusher.add(fetched, run.settings);
  }
}
