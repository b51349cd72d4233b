import type { Queue } from "../backends/queue/queue.ts";
import type { Store } from "../backends/store/store.ts";
import type { Ledger } from "../ledger/db/ledger.ts";
import type { Environment } from "../model/secrets.ts";
import type { Log } from "../util/telemetry/log.ts";
import type { Metrics } from "../util/telemetry/metrics.ts";

/** What every stage is written against. A fleet and an embedded process differ only in what they put here. */
export interface Backends {
  ledger: Ledger;
  queue: Queue;
  store: Store;
  log: Log;
  metrics: Metrics;
  /** Where a source's secrets are read from. */
  environmentOf(source: string): Environment;
  /** For a command in the same process, which then need not keep asking. */
  onRunEnded?(): void;
}

export interface Stage {
  /** Takes no more work, gives what is in hand `graceMs` to finish, and hands the rest back. */
  stop(graceMs: number): Promise<void>;
}
