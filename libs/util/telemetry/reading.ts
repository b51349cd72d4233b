import { Gauge, type Registry } from "prom-client";
import type { Log } from "./log.ts";

/** Well inside the 10 s that Prometheus gives a scrape. */
const PATIENCE_MS = 3000;

export type Sample = [labels: Record<string, string>, value: number];

/**
 * Something that is read from another server at scrape time, once for all the gauges that show it. Where that fails
 * or is slow, the scrape goes on without those gauges: a missing series says "unknown", and a zero would lie.
 */
export class Reading<State> {
  #underWay: Promise<State | null> | undefined;

  constructor(
    private readonly registry: Registry,
    private readonly log: Log,
    private readonly read: () => Promise<State>,
  ) {}

  /** Samples with the same labels are added up. */
  gauge(name: string, help: string, labelNames: string[], samplesOf: (state: State) => Sample[]): this {
    const gauge: Gauge = new Gauge({
      name: `creel_${name}`,
      help,
      labelNames,
      registers: [this.registry],
      collect: async () => {
        const state = await this.current();
        gauge.reset();
        for (const [labels, value] of state === null ? [] : samplesOf(state)) gauge.inc(labels, value);
      },
    });
    return this;
  }

  /** A read that hangs is not joined by another, so scrapes cannot pile up on a server in trouble. */
  current(): Promise<State | null> {
    this.#underWay ??= new Promise((resolve) => {
      const timer = setTimeout(resolve, PATIENCE_MS, null).unref();
      this.read()
        .catch((error) => {
          this.log.trouble(error);
          return null;
        })
        .then((state) => {
          clearTimeout(timer);
          this.#underWay = undefined;
          resolve(state);
        });
    });
    return this.#underWay;
  }
}
