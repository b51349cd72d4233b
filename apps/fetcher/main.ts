import { RedisBuckets } from "../../libs/backends/rate-limits/redis-buckets.ts";
import { Engines } from "../../libs/pipeline/fetch/engines.ts";
import { Fetcher } from "../../libs/pipeline/fetch/fetcher.ts";
import { checkWorkerBackends, closeBackends, openFleetBackends } from "../../libs/runtime/fleet-backends.ts";
import { runService } from "../../libs/runtime/service.ts";
import type { SourceCode } from "../../libs/runtime/source-code.ts";
import { UsageError } from "../../libs/util/errors.ts";
import { requireSettings } from "../../libs/util/settings.ts";

export function runFetcher(): Promise<void> {
  return runService("fetcher", 0, (settings, log) => {
    const queues = settings.CREEL_ENGINES;
    // Only a source with middleware or engines of its own needs this.
    let code: SourceCode | undefined;
    const openCatalog = async (): Promise<SourceCode["catalog"]> => {
      const { openSourceCode } = await import("../../libs/runtime/source-code.ts");
      code ??= openSourceCode(settings, (output) => log.info("A source printed", { output }));
      return code.catalog;
    };
    const engines = new Engines(settings, log, openCatalog, queues?.includes("browser"));
    if (queues && engines.browserLack) throw new UsageError(`CREEL_ENGINES names browser, but ${engines.browserLack}`);
    const backends = openFleetBackends("fetcher", settings, log);
    const buckets = new RedisBuckets(requireSettings(settings, "fetcher", ["CREEL_REDIS_URL"]).CREEL_REDIS_URL);
    let fetcher: Fetcher | undefined;
    return {
      backends,
      check: () => checkWorkerBackends(backends).then(() => buckets.check()),
      start() {
        fetcher = new Fetcher(backends, {
          buckets,
          engines,
          servesPlain: queues?.includes("http") ?? true,
          concurrency: settings.CREEL_FETCH_CONCURRENCY,
          trustsLiteralStarts: false,
        });
      },
      async stop(graceMs) {
        await fetcher?.stop(graceMs);
        await Promise.all([engines.close(), code?.threadPool.close(), buckets.close(), closeBackends(backends)]);
      },
    };
  });
}
