import { collectDefaultMetrics, Gauge, type Registry } from "prom-client";
import { CREEL_VERSION } from "../package.ts";

/** Gauges that are named like counters. Each is the sum of another series, which stays. */
const MISNAMED = ["handles", "requests", "resources"].map((what) => `creel_nodejs_active_${what}_total`);

/** What every service says of its own process. */
export function registerProcessMetrics(registry: Registry, role: string, isReady: () => boolean): void {
  collectDefaultMetrics({ register: registry, prefix: "creel_" });
  for (const name of MISNAMED) registry.removeSingleMetric(name);
  new Gauge({
    name: "creel_service_ready",
    help: "1 while the service passes its readiness check",
    labelNames: ["role", "version"],
    registers: [registry],
    collect() {
      this.set({ role, version: CREEL_VERSION }, Number(isReady()));
    },
  });
}
