import { once } from "node:events";
import { Hono } from "hono";
import { pino } from "pino";
import type { Backends } from "../pipeline/backends.ts";
import { within } from "../pipeline/outages.ts";
import { messageOf } from "../util/errors.ts";
import { CREEL_VERSION } from "../util/package.ts";
import { PeriodicTask } from "../util/periodic-task.ts";
import { misspelledSettings, readSettings, type Settings } from "../util/settings.ts";
import { Log } from "../util/telemetry/log.ts";
import { registerProcessMetrics } from "../util/telemetry/process-metrics.ts";
import { listen } from "./http-server.ts";

const CHECK_EVERY_MS = 5000;
const CHECK_WHILE_UNREADY_MS = 250;
/** After the drain, what is left is handing work back and closing connections. */
export const CLOSING_MS = 8000;

export interface Service {
  backends: Backends;
  /** Served beside the probes and the metrics. */
  routes?: Hono;
  /** Rejects while the service cannot do its work. */
  check(): Promise<void>;
  /** What a `check` that takes long is doing, for `/readyz` to say. */
  busyWith?(): string | undefined;
  /** What the last `check` found that the service can partly work without. It stays ready, and `/readyz` says this. */
  impairment?(): string | undefined;
  /** Called once, when `check` has first passed. */
  start(): void | Promise<void>;
  stop(graceMs: number): Promise<void>;
}

function jsonLog(service: string, { CREEL_LOG_LEVEL: level }: Settings): Log {
  const formatters = { level: (label: string) => ({ level: label }) };
  return new Log(
    pino({ level, formatters, timestamp: pino.stdTimeFunctions.isoTime }, pino.destination(2)).child({ service }),
  );
}

/** Runs one of the fleet's services until SIGTERM or SIGINT, and then drains it. */
export async function runService(
  name: string,
  defaultPort: number,
  create: (settings: Settings, log: Log) => Service | Promise<Service>,
): Promise<void> {
  const settings = readSettings();
  const log = jsonLog(name, settings);
  const told = Promise.race([once(process, "SIGTERM"), once(process, "SIGINT")]);
  for (const mistake of misspelledSettings()) log.trouble(mistake);
  const service = await create(settings, log);
  const { registry } = service.backends.metrics;

  let fault: string | null = "starting";
  let [checkedAt, hasStarted] = [0, false];
  registerProcessMetrics(registry, name, () => !fault);
  const app = new Hono()
    .get("/healthz", (context) => context.text("ok\n"))
    .get("/readyz", (context) => {
      if (fault) return context.text(`${service.busyWith?.() ?? fault}\n`, 503);
      const impairment = service.impairment?.();
      return context.text(impairment ? `degraded: ${impairment}\n` : "ok\n");
    })
    .get("/metrics", async (context) =>
      context.text(await registry.metrics(), 200, { "content-type": registry.contentType }),
    )
    .route("/", service.routes ?? new Hono());
  const server = await listen(app, settings.CREEL_LISTEN ?? { host: "127.0.0.1", port: defaultPort });
  log.info("Listening", { url: server.url, version: CREEL_VERSION });

  const readiness = new PeriodicTask(log, CHECK_WHILE_UNREADY_MS, async (stopping) => {
    if (!fault && !service.impairment?.() && performance.now() - checkedAt < CHECK_EVERY_MS) return;
    try {
      await service.check();
      if (stopping.aborted) return;
      if (!hasStarted) await service.start();
      if (fault) log.info("Ready");
      [fault, hasStarted, checkedAt] = [null, true, performance.now()];
    } catch (error) {
      fault = messageOf(error);
      throw error;
    }
  });

  await told;
  void readiness.stop();
  fault = "stopping";
  log.info("Draining");
  const graceMs = settings.CREEL_DRAIN_SECONDS * 1000;
  await within(graceMs + CLOSING_MS, Promise.all([server.close(graceMs), service.stop(graceMs)]));
  log.info("Stopped");
}
