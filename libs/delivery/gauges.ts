import { countFailedDeliveries, pendingDeliveries } from "../ledger/runs/deliveries.ts";
import type { Backends } from "../pipeline/backends.ts";
import { Reading, type Sample } from "../util/telemetry/reading.ts";

export function registerDeliveryGauges({ ledger, metrics: { registry }, log }: Backends): void {
  new Reading(registry, log, () => Promise.all([pendingDeliveries(ledger), countFailedDeliveries(ledger)])).gauge(
    "undelivered",
    "Webhook calls, exports and syncs that have not succeeded",
    ["source", "type", "state"],
    ([pending, failed]) => [
      ...pending.map(
        ({ source, type, attempts }): Sample => [{ source, type, state: attempts > 0 ? "retrying" : "pending" }, 1],
      ),
      ...failed.map(({ source, type, count }): Sample => [{ source, type, state: "failed" }, count]),
    ],
  );
}
