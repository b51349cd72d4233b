import { setFlagsFromString } from "node:v8";
import { Parser } from "../../libs/pipeline/parse/parser.ts";
import { checkWorkerBackends, closeBackends, openFleetBackends } from "../../libs/runtime/fleet-backends.ts";
import { runService } from "../../libs/runtime/service.ts";
import { openSourceCode } from "../../libs/runtime/source-code.ts";

/** Left alone, V8 lets each thread's heap grow to four times what is alive in it before it collects. */
const LEAN_HEAPS = "--heap-growing-percent=50";

export function runParser(): Promise<void> {
  setFlagsFromString(LEAN_HEAPS);
  return runService("parser", 0, async (settings, log) => {
    const backends = openFleetBackends("parser", settings, log);
    const { threadPool, catalog } = openSourceCode(settings, (output) => log.info("A source printed", { output }));
    for (const problem of (await catalog.glance()).problems.values()) log.trouble(problem);
    let parser: Parser | undefined;
    return {
      backends,
      check: () => checkWorkerBackends(backends),
      start() {
        parser = new Parser(backends, threadPool, catalog);
      },
      async stop(graceMs) {
        await parser?.stop(graceMs);
        await Promise.all([threadPool.close(), closeBackends(backends)]);
      },
    };
  });
}
