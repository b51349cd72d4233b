import { Counter, Gauge, Histogram, Registry } from "prom-client";

const SECONDS = [0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120];

/** One process's series. Labels are source names and fixed words: never a domain, a URL or a run. */
export class Metrics {
  readonly registry = new Registry();

  readonly responses = this.#counter(
    "fetch_responses_total",
    "Responses from sites, by class of status",
    "source",
    "status",
  );
  readonly faults = this.#counter("fetch_faults_total", "Requests that got no whole response", "source", "kind");
  readonly bytes = this.#counter("fetch_bytes_total", "Body bytes received from sites", "source");
  readonly retries = this.#counter("fetch_retries_total", "Requests put back for another attempt", "source", "cause");
  readonly reuses = this.#counter("fetch_reuses_total", "Responses taken from the store", "source", "how");
  readonly fetchSeconds = this.#histogram(
    "fetch_duration_seconds",
    "Time from sending a request to its last byte",
    "source",
  );
  readonly tokenWaitSeconds = this.#histogram("fetch_token_wait_seconds", "Time that a request waited for its domain");
  readonly inFlight = new Gauge({
    name: "creel_fetch_in_flight",
    help: "Requests in flight",
    registers: [this.registry],
  });

  readonly discovered = this.#counter("discover_requests_total", "Start requests discovered", "source");
  readonly pages = this.#counter("parse_pages_total", "Pages parsed", "source");
  readonly parseSeconds = this.#histogram(
    "parse_batch_duration_seconds",
    "Time that handlers took over one batch",
    "source",
  );
  readonly records = this.#counter("records_total", "Records emitted", "source", "outcome");

  readonly ended = this.#counter("requests_ended_total", "Requests that have ended", "source", "outcome", "cause");
  readonly runs = this.#counter("runs_ended_total", "Runs that were judged", "source", "state");
  readonly lostLeases = this.#counter("leases_lost_total", "Requests taken back from a worker that went silent");
  readonly storeSeconds = this.#histogram("store_duration_seconds", "Time that the store took", "operation");
  readonly ledgerSeconds = this.#histogram("ledger_duration_seconds", "Time that the ledger took", "operation");

  #counter<Label extends string>(name: string, help: string, ...labelNames: Label[]): Counter<Label> {
    return new Counter({ name: `creel_${name}`, help, labelNames, registers: [this.registry] });
  }

  #histogram<Label extends string>(name: string, help: string, ...labelNames: Label[]): Histogram<Label> {
    return new Histogram({ name: `creel_${name}`, help, labelNames, buckets: SECONDS, registers: [this.registry] });
  }
}

export function timed<Result>(
  histogram: Histogram<"operation">,
  operation: string,
  work: Promise<Result>,
): Promise<Result> {
  return work.finally(histogram.startTimer({ operation }));
}
