import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { Queue } from "../backends/queue/queue.ts";
import type { Health } from "../policy/waiting.ts";
import { messageOf } from "../util/errors.ts";

const FRESH_MS = 1000;
const PATIENCE_MS = 1500;

/** The state of a fleet's servers and workers, read at most once a second however many reports ask. */
export class FleetHealth {
  readonly #latest = new LRUCache<"health", Health>({
    max: 1,
    ttl: FRESH_MS,
    fetchMethod: () => Promise.race([this.#readQueue(), this.#giveUp()]),
  });

  constructor(
    private readonly queue: Queue,
    private readonly storeOutage: () => string | undefined,
  ) {}

  async read(): Promise<Health> {
    const health = await this.#latest.forceFetch("health");
    const store = this.storeOutage();
    return store ? { ...health, outages: [...health.outages, store] } : health;
  }

  async #readQueue(): Promise<Health> {
    const consumersOf = async (stage: "fetch" | "browser" | "parse") => (await this.queue.status(stage)).consumers;
    try {
      const [fetch, browser, parse] = await Promise.all([
        consumersOf("fetch"),
        consumersOf("browser"),
        consumersOf("parse"),
        this.queue.check(),
      ]);
      return { outages: [], workers: { fetch, browser, parse } };
    } catch (error) {
      return { outages: [messageOf(error)] };
    }
  }

  #giveUp(): Promise<Health> {
    return sleep(PATIENCE_MS, { outages: ["Redis does not answer. Check CREEL_REDIS_URL"] }, { ref: false });
  }
}
