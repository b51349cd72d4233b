import { setFlagsFromString } from "node:v8";
import { Parser } from "../../libs/pipeline/parse/parser.ts";
import { checkWorkerParts, closeParts, openFleetParts } from "../../libs/runtime/fleet-backends.ts";
import { runService } from "../../libs/runtime/service.ts";
import { openSourceCode } from "../../libs/runtime/source-code.ts";

/** Left alone, V8 lets each thread's heap grow to four times what is alive in it before it collects. */
const LEAN_HEAPS = "--heap-growing-percent=50";

export function runParser(): Promise<void> {
  setFlagsFromString(LEAN_HEAPS);
  return runService("parser", 0, async (settings, log) => {
    const parts = openFleetParts("parser", settings, log);
    const { sandbox, catalog } = openSourceCode(settings, (output) => log.info("A source printed", { output }));
    for (const problem of (await catalog.scan()).problems.values()) log.trouble(problem);
    let parser: Parser | undefined;
    return {
      parts,
      check: () => checkWorkerParts(parts),
      start() {
        parser = new Parser(parts, sandbox, catalog);
      },
      async stop(graceMs) {
        await parser?.stop(graceMs);
        await Promise.all([sandbox.close(), closeParts(parts)]);
      },
    };
  });
}
