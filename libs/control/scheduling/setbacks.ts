import { LRUCache } from "lru-cache";
import { within } from "../../pipeline/outages.ts";
import { messageOf, ServiceError } from "../../util/errors.ts";
import { storableText } from "../../util/json.ts";
import type { Log } from "../../util/telemetry/log.ts";

const TRY_AGAIN_MS = 5000;
const PATIENCE_MS = 2000;

/**
 * Keeps one schedule or backfill whose source will not load, or hangs, from holding up the rest. The wait is this process's own,
 * since another coordinator may have code that does load.
 */
export class Setbacks {
  readonly #resting = new LRUCache<number, true>({ max: 10_000, ttl: TRY_AGAIN_MS });
  readonly #underWay = new Set<number>();

  constructor(
    private readonly log: Log,
    private readonly thing: string,
    private readonly note: (id: number, problem: string) => Promise<void>,
  ) {}

  async attempt(id: number, work: () => Promise<void>): Promise<void> {
    if (this.#resting.has(id) || this.#underWay.has(id)) return;
    this.#underWay.add(id);
    // A slow one goes on beside the rest.
    await within(
      PATIENCE_MS,
      this.#try(id, work).finally(() => this.#underWay.delete(id)),
    );
  }

  async #try(id: number, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (error instanceof ServiceError) throw error;
      this.#resting.set(id, true);
      this.log.trouble(`${this.thing} ${id} cannot go on: ${messageOf(error)}`);
      await this.note(id, storableText(messageOf(error)));
    }
  }
}
