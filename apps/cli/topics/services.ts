import type { CommandSet } from "../command-set.ts";

export function services({ service }: CommandSet): void {
  service(
    "coordinator",
    "serve the API and the console, and start scheduled runs; with no servers set, also crawl",
    async () => (await import("../../coordinator/main.ts")).runCoordinator,
  );
  service("fetcher", "fetch pages for a fleet", async () => (await import("../../fetcher/main.ts")).runFetcher);
  service("parser", "run sources' handlers for a fleet", async () => (await import("../../parser/main.ts")).runParser);
}
