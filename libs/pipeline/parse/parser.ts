import { LRUCache } from "lru-cache";
import type { Consumer, Jobs } from "../../backends/queue/queue.ts";
import type { Catalog } from "../../handlers/threads/catalog.ts";
import type { ThreadPool } from "../../handlers/threads/thread-pool.ts";
import type { ParsedPage } from "../../ledger/frontier/claim-parses.ts";
import { claimParses, type ParseClaim } from "../../ledger/frontier/claim-parses.ts";
import { commitParses, type ParseCommit } from "../../ledger/frontier/commit-parses.ts";
import { awaitsSettling } from "../../ledger/releases/finish-pending.ts";
import { MISSED_CODE_MS, noteMissedCode } from "../../ledger/reports/holdups.ts";
import { findRun, type Run } from "../../ledger/runs/runs.ts";
import { type Ending, failed, isCounted } from "../../model/request.ts";
import { emptyResult, type PageResult } from "../../model/results.ts";
import { Condition } from "../../util/condition.ts";
import { timed } from "../../util/telemetry/metrics.ts";
import type { Backends, Stage } from "../backends.ts";
import { discover, failedDiscovery } from "../discover/discover.ts";
import { LeaseKeeper } from "../lease-keeper.ts";
import { commitOrIsolate, throughOutages, within } from "../outages.ts";
import { Judge } from "../release/judge.ts";
import { wake, wakeDomains } from "../wake.ts";
import { Admission } from "./admission.ts";
import { withErrorsHandled } from "./fetch-errors.ts";
import { KnownLinks } from "./known-links.ts";
import { loadPages, noteLostBodies } from "./load-pages.ts";
import { Reuser } from "./reuse.ts";
import { type RunCode, runHandlers } from "./run-handlers.ts";
import { PageScreen } from "./screen-pages.ts";
import { countStoppages, logCrash } from "./stoppages.ts";

const FIRST_BATCH = 8;
const MAX_BATCH = 200;
const MAX_BATCH_BYTES = 16 * 1024 * 1024;
/** Pages differ in size, and a claim that its bytes cut short wakes no other parser. */
const BATCH_BYTES = 0.75 * MAX_BATCH_BYTES;
/** A page that was in a handler as the process died this many times, the last time alone, is taken to have killed it. */
const MAX_STRIKES = 2;

function asFailure(claim: ParseClaim, ending: Ending): ParsedPage {
  return {
    claim,
    result: claim.kind === "discover" ? failedDiscovery(ending.reason) : emptyResult({ ...ending, stage: "parse" }),
  };
}

/** A claim reads and locks as many rows as it asks for, so it asks for no more than fit by size. */
function nextBatchSize(size: number, claims: ParseClaim[], parsed: number): number {
  if (parsed < claims.length) return parsed;
  const bytes = claims.reduce((sum, { body }) => sum + (body?.size ?? 0), 1);
  const fitting = Math.ceil((BATCH_BYTES * claims.length) / bytes);
  return Math.min(Math.max(size, claims.length * 2), fitting, MAX_BATCH);
}

/** The discover and parse stages: all that runs a source's code. */
export class Parser implements Stage {
  readonly #consumers: Consumer[];
  readonly #leases: LeaseKeeper;
  readonly #judge: Judge;
  readonly #screen: PageScreen;
  readonly #known: KnownLinks;
  readonly #runs = new LRUCache<number, { run: Run; batchSize: number }>({ max: 1000 });
  readonly #reusers = new LRUCache<number, Reuser, RunCode>({
    max: 1000,
    memoMethod: (_id, _old, { context }) => new Reuser(this.backends.ledger, context),
  });
  readonly #progress = new Condition();
  readonly #abandoning = new AbortController();
  readonly #admission: Admission;
  readonly #missingCode = new LRUCache<number, true>({ max: 1000, ttl: MISSED_CODE_MS / 3 });

  constructor(
    private readonly backends: Backends,
    private readonly threadPool: ThreadPool,
    private readonly catalog: Catalog,
  ) {
    this.#leases = new LeaseKeeper(backends);
    this.#known = new KnownLinks(backends.ledger);
    this.#judge = new Judge(backends);
    this.#screen = new PageScreen(backends.ledger);
    this.#admission = new Admission(threadPool);
    threadPool.onOverdue = () => this.#progress.changed();
    this.#consumers = (["discover", "parse"] as const).map((stage) =>
      backends.queue.consume(stage, {
        ready: () => this.#progress.until(() => this.#admission.hasRoom),
        work: (job) => this.#take(stage, job),
        onError: (error) => this.#trouble(error),
      }),
    );
  }

  async stop(graceMs: number): Promise<void> {
    const closed = Promise.all(this.#consumers.map((consumer) => consumer.close()));
    await within(
      graceMs,
      closed.then(() => this.#progress.until(() => this.#admission.isIdle)),
    );
    this.#abandoning.abort();
    await this.#leases.close();
  }

  /** The job is over once its batch is claimed: from there the lease stands for the work. */
  async #take(stage: "discover" | "parse", job: Jobs["parse"]): Promise<void> {
    const { ledger, metrics } = this.backends;
    const batch = this.#admission.begin();
    let work: Promise<void> = Promise.resolve();
    try {
      const state = await this.#stateOf(job.run);
      const code = state && (await this.#codeOf(state.run));
      if (!state || !code) return;
      const verdict = this.#admission.admit(batch, state.run);
      if (verdict === "later") wake(this.backends, stage, [job]);
      if (verdict !== "admitted") return;
      const claiming = claimParses(ledger, state.run, state.batchSize, MAX_BATCH_BYTES);
      const claims = await this.#leases.hold(timed(metrics.ledgerSeconds, "claim_parses", claiming));
      if (claims.length === state.batchSize) wake(this.backends, "parse", [job]);
      if (claims.length > 0) work = this.#process(code, claims, state);
      if (claims.length === 0 || this.#judge.isDue(state.run)) await this.#judge.consider(code);
    } finally {
      void work
        .catch((error) => this.#trouble(error))
        .finally(() => {
          this.#admission.end(batch);
          this.#progress.changed();
        });
    }
  }

  async #stateOf(id: number): Promise<{ run: Run; batchSize: number } | undefined> {
    const run = this.#runs.has(id) ? undefined : await findRun(this.backends.ledger, id);
    if (run && !(await awaitsSettling(this.backends.ledger, run))) this.#runs.set(id, { run, batchSize: FIRST_BATCH });
    return this.#runs.get(id);
  }

  async #codeOf(run: Run): Promise<RunCode | undefined> {
    const entry = await this.catalog.version(run.parserVersion, run.source, false);
    if (entry) return { run, bundle: entry.bundle, threadPool: this.threadPool.of(run.source) };
    this.backends.log.trouble(
      `Run ${run.id} needs version ${run.parserVersion} of ${run.source}, which is not in this parser's CREEL_SOURCES`,
    );
    if (this.#missingCode.has(run.id)) return undefined;
    this.#missingCode.set(run.id, true);
    await noteMissedCode(this.backends.ledger, run.id);
    return undefined;
  }

  async #process(code: RunCode, claims: ParseClaim[], state: { batchSize: number }): Promise<void> {
    const unsettled = new Set(claims);
    const commit = async (pages: ParsedPage[]): Promise<void> => {
      await commitOrIsolate(
        pages,
        (some) => this.#commit(code.run, some),
        ({ claim }, ending) => asFailure(claim, ending),
      );
      for (const { claim } of pages) unsettled.delete(claim);
      await countStoppages(this.backends, code.run, pages);
    };
    try {
      const [first] = claims;
      if (first?.strikes) logCrash(this.backends.log, code.run, first);
      if (first && first.strikes >= MAX_STRIKES) {
        const reason = `its parser's whole process died ${first.strikes} times while parsing it, the last time alone`;
        await commit([{ ...asFailure(first, failed("handler", reason)), stoppage: "crash" }]);
      } else if (first?.kind === "discover") {
        await this.#discover(code, first, commit);
      } else {
        const pages = await this.#parse(code, claims);
        state.batchSize = nextBatchSize(state.batchSize, claims, pages.length);
        // Before the commit, whose wake-up is then for these too.
        await this.#handBack(unsettled, pages);
        await commit(pages);
      }
    } finally {
      this.#leases.forget(claims);
      await this.#leases.release([...unsettled]);
    }
  }

  async #handBack(unsettled: Set<ParseClaim>, parsed: ParsedPage[]): Promise<void> {
    const kept = new Set(parsed.map(({ claim }) => claim));
    const rest = [...unsettled].filter((claim) => !kept.has(claim));
    for (const claim of rest) unsettled.delete(claim);
    await this.#leases.release(rest);
  }

  async #discover(code: RunCode, claim: ParseClaim, commit: (pages: ParsedPage[]) => Promise<void>): Promise<void> {
    const found = await discover(this.backends, code, claim, this.#abandoning.signal);
    if (!found) return;
    await commit([{ claim, result: found.result }]);
    wakeDomains(this.backends, code.run.settings, found.queued);
  }

  async #parse(code: RunCode, claims: ParseClaim[]): Promise<ParsedPage[]> {
    const reuser = this.#reusers.memo(code.run.id, { context: code });
    const standing = await this.#persist(() => reuser.standing(claims));
    const recalled = claims.flatMap((claim) => reuser.recall(claim, standing.get(claim.id)) ?? []);
    const isRecalled = new Set(recalled.map(({ claim }) => claim));
    const rest = claims.filter((claim) => !isRecalled.has(claim));
    const parse = (some: ParseClaim[]): Promise<ParsedPage[]> => this.#runHandlers(code, some);
    const parsed = rest.length > 0 ? await withErrorsHandled(await parse(rest), parse) : [];
    for (const page of parsed) reuser.note(page, standing.get(page.claim.id));
    return [...recalled, ...parsed];
  }

  async #runHandlers(code: RunCode, claims: ParseClaim[]): Promise<ParsedPage[]> {
    const { ready, failures } = await this.#persist(() => loadPages(this.backends, claims));
    const stopTimer = this.backends.metrics.parseSeconds.startTimer({ source: code.run.source });
    const pages = [...failures, ...(ready.length > 0 ? await runHandlers(this.backends, code, ready) : [])];
    stopTimer();
    await this.#persist(() => noteLostBodies(this.backends, pages));
    return this.#persist(() => this.#screen.screen(code.run, pages));
  }

  async #commit(run: Run, pages: ParsedPage[]): Promise<void> {
    const { ledger, metrics } = this.backends;
    const news = pages.map((page) => this.#known.withoutKnown(run, page));
    const wakeNext = ({ queued, hasUnparsed, looksEnded }: ParseCommit): void => {
      wakeDomains(this.backends, run.settings, queued);
      if (hasUnparsed || looksEnded || run.settings.session) wake(this.backends, "parse", [{ run: run.id }]);
    };
    const commit = await this.#persist(() =>
      timed(metrics.ledgerSeconds, "commit_parses", commitParses(ledger, run, news, wakeNext)),
    );
    if (!commit) return;
    this.#known.learn(run, commit);
    const { source } = run;
    metrics.reuses.inc({ source, how: "stored" }, commit.replayed);
    const results = pages.filter(({ claim }) => isCounted(claim.kind)).map(({ result }) => result);
    const total = (count: (result: PageResult) => number) => results.reduce((sum, result) => sum + count(result), 0);
    metrics.pages.inc({ source }, results.length);
    metrics.records.inc(
      { source, outcome: "accepted" },
      total(({ reuse }) => Object.values(reuse?.kinds ?? {}).reduce((sum, count) => sum + count, 0)),
    );
    metrics.records.inc(
      { source, outcome: "rejected" },
      total(({ rejections }) => rejections.length),
    );
    for (const { ending } of results)
      metrics.ended.inc({ source, outcome: ending?.state ?? "done", cause: ending?.cause ?? "" });
  }

  #persist<Result>(work: () => Promise<Result>): Promise<Result> {
    return throughOutages(this.backends.log, this.#abandoning.signal, work);
  }

  #trouble(error: unknown): void {
    if (!this.#abandoning.signal.aborted) this.backends.log.trouble(error);
  }
}
