import type { Jobs } from "../backends/queue/queue.ts";
import type { RateLimit } from "../backends/rate-limits/buckets.ts";
import type { SourceSettings } from "../handlers/source/settings.ts";
import type { FetchQueue } from "../ledger/db/fragments.ts";
import type { Queued } from "../ledger/domains/sites.ts";
import type { Backends } from "./backends.ts";

const MOST_LANES_WOKEN = 16;

/**
 * Enough jobs for `count` new requests, at two seconds' latency. Lanes that find tokens to spare wake more. The
 * first is drawn at random, so that lanes stuck on slow answers do not swallow every wake.
 */
export function fetchJobsFor(
  domain: string,
  { intervalMs, concurrency }: Omit<RateLimit, "adaptive">,
  count: number,
): Jobs["fetch"][] {
  const useful = Math.min(concurrency, Math.ceil(2000 / intervalMs));
  const first = Math.floor(Math.random() * useful);
  return Array.from({ length: Math.min(useful, count, MOST_LANES_WOKEN) }, (_, index) => ({
    domain,
    lane: (first + index) % useful,
  }));
}

/** A wake that is lost costs only time, since the sweep repeats it. */
export function wake<Stage extends keyof Jobs>({ queue, log }: Backends, stage: Stage, jobs: Jobs[Stage][]): void {
  if (jobs.length > 0) queue.wake(stage, jobs).catch((error) => log.trouble(error));
}

export function wakeDomains(
  backends: Backends,
  { politeness }: SourceSettings,
  queued: Queued,
  queue: FetchQueue = "fetch",
): void {
  const rateLimit = { intervalMs: 1000 / politeness.rate, concurrency: politeness.concurrency };
  wake(
    backends,
    queue,
    [...queued].flatMap(([domain, count]) => fetchJobsFor(domain, rateLimit, count)),
  );
}
