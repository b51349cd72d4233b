import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { Consumer } from "../../backends/queue/queue.ts";
import type { Buckets } from "../../backends/rate-limits/buckets.ts";
import type { FetchQueue } from "../../ledger/db/fragments.ts";
import { Condition } from "../../util/condition.ts";
import type { Backends, Stage } from "../backends.ts";
import { LeaseKeeper } from "../lease-keeper.ts";
import { within } from "../outages.ts";
import { Claimer } from "./claimer.ts";
import { DomainJob, type DomainJobTools } from "./domain-job.ts";
import type { Engines } from "./engines.ts";
import { Flusher } from "./flusher.ts";
import { HaltWatch } from "./halt-watch.ts";
import { RateLimiter } from "./rate-limiter.ts";
import { RobotsCache } from "./robots-cache.ts";
import { RunContext } from "./run-context.ts";
import { Sender } from "./sender.ts";

/** Most jobs at polite rates are asleep, and cost a timer each. */
const JOBS_PER_REQUEST_IN_FLIGHT = 16;
const LAST_FLUSH_MS = 5000;

const BROWSER_CHECK_MS = 5000;

type SharedTools = Omit<DomainJobTools, "queue" | "claimer" | "sleep">;

export interface FetcherOptions {
  buckets: Buckets;
  engines: Engines;
  /** Whether it serves the plain queue. It serves the browser's where it has one. */
  servesPlain: boolean;
  /** The most requests in flight. */
  concurrency: number;
  trustsLiteralStarts: boolean;
}

/** The fetch stage. It takes a job whenever fewer jobs are awake than it may have requests in flight. */
export class Fetcher implements Stage {
  readonly #tools: SharedTools;
  readonly #halts: HaltWatch;
  readonly #consumers: Consumer[] = [];
  readonly #stopping = new AbortController();
  readonly #abandoning = new AbortController();

  constructor(backends: Backends, { buckets, engines, servesPlain, concurrency, trustsLiteralStarts }: FetcherOptions) {
    const { signal } = this.#abandoning;
    setMaxListeners(0, this.#stopping.signal, signal);
    const leases = new LeaseKeeper(backends);
    const runs = new LRUCache<number, RunContext>({
      max: 1000,
      ignoreFetchAbort: true,
      fetchMethod: (id) => RunContext.load(backends.ledger, id),
    });
    const browserServed = new LRUCache<"browser", boolean>({
      max: 1,
      ttl: BROWSER_CHECK_MS,
      fetchMethod: async (queue) => (await backends.queue.status(queue)).consumers > 0,
    });
    const halts = new HaltWatch(backends);
    this.#halts = halts;
    const limiter = new RateLimiter(backends, buckets, halts, concurrency);
    const robots = new RobotsCache(backends.ledger);
    this.#tools = {
      ...{ backends, leases, limiter, robots },
      flusher: new Flusher(backends, leases, signal),
      sender: new Sender(backends, { engines, limiter, halts, robots, trustsLiteralStarts, signal }),
      runOf: (id) => runs.forceFetch(id),
      isStopping: () => this.#stopping.signal.aborted,
      isBrowserServed: () => browserServed.forceFetch("browser"),
    };
    if (servesPlain) this.#serve("fetch", concurrency);
    if (engines.browser) this.#serve("browser", engines.browser.options.pages);
  }

  async stop(graceMs: number): Promise<void> {
    const { flusher, limiter, leases } = this.#tools;
    this.#stopping.abort();
    const drained = Promise.all(this.#consumers.map((consumer) => consumer.close())).then(() => flusher.flushed());
    await within(graceMs, drained);
    this.#abandoning.abort();
    await within(LAST_FLUSH_MS, drained);
    limiter.close();
    await leases.close();
  }

  #serve(queue: FetchQueue, maxInFlight: number): void {
    const { backends, leases } = this.#tools;
    const room = new Condition();
    let [jobs, sleeping] = [0, 0];
    const tools: DomainJobTools = {
      ...this.#tools,
      queue,
      claimer: new Claimer(backends, leases, queue, () => sleeping),
      sleep: async (ms) => {
        sleeping += 1;
        room.changed();
        // A listener for each of thousands of short sleeps would cost more than it saves in stopping.
        await sleep(ms, undefined, ms > 1000 ? { signal: this.#stopping.signal } : {}).catch(() => {});
        sleeping -= 1;
      },
    };
    const consumer = backends.queue.consume(queue, {
      ready: () =>
        room.until(
          () => jobs - sleeping < maxInFlight && jobs < Math.max(256, maxInFlight * JOBS_PER_REQUEST_IN_FLIGHT),
        ),
      work: async (job) => {
        jobs += 1;
        try {
          await this.#halts.during(() => new DomainJob(tools, job).run());
        } finally {
          jobs -= 1;
          room.changed();
        }
      },
      onError: (error) => {
        if (!this.#abandoning.signal.aborted) backends.log.trouble(error);
      },
    });
    this.#consumers.push(consumer);
  }
}
