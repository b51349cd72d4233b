import { LRUCache } from "lru-cache";
import type { Ledger } from "../../ledger/db/ledger.ts";
import { readRobots } from "../../ledger/domains/robots.ts";
import { ROBOTS_USAGE } from "../../model/usage.ts";
import { toContentSignal } from "../../model/usage-signals.ts";
import { parseRobots, type RobotsRules } from "../../net/robots/robots.ts";
import type { Attempt } from "./attempt.ts";

const MAX_CACHED_BYTES = 32 * 1024 * 1024;
const ENTRY_BYTES = 500;

/** The ledger's robots.txt files, parsed. Each claim names the edition that is current, so none is ever stale. */
export class RobotsCache {
  readonly #rules = new LRUCache<string, { rules: RobotsRules | null }>({ maxSize: MAX_CACHED_BYTES });

  constructor(private readonly ledger: Ledger) {}

  /** Null where the origin's host did not resolve. */
  async rulesFor({ claim, run }: Attempt): Promise<RobotsRules | null> {
    const { userAgent } = run.settings;
    const key = `${claim.site.robotsEdition} ${userAgent}`;
    const cached = this.#rules.get(key);
    if (cached) return cached.rules;
    const body = await readRobots(this.ledger, claim.origin);
    const rules = body && parseRobots(body, userAgent);
    this.#rules.set(key, { rules }, { size: ENTRY_BYTES + 4 * (body?.length ?? 0) });
    return rules;
  }

  /** Gives a response's headers with what robots.txt now says of its use, where the run reads robots.txt. */
  async withUsage(attempt: Attempt, headers: Record<string, string>): Promise<Record<string, string>> {
    const { run, claim, url, isRobots } = attempt;
    if (isRobots || run.ignoresRobots || !claim.site.robotsEdition) return headers;
    const signal = toContentSignal((await this.rulesFor(attempt))?.usageOf(url.href) ?? {});
    if (signal === (headers[ROBOTS_USAGE] ?? "")) return headers;
    const { [ROBOTS_USAGE]: _, ...others } = headers;
    return signal ? { ...others, [ROBOTS_USAGE]: signal } : others;
  }
}
