import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { PROXY_VARIABLES } from "./test/support/environment.ts";

const ROOT = fileURLToPath(new URL(".", import.meta.url));

/** A test that imports one of these starts a server, a process or a thread, or needs the build. */
const STARTS_SOMETHING =
  /from "[^"]*(support\/(services|ledgers|fleet|side|creel)|testing\/(servers|ledgers)|\/thread(-pool)?|\/pglite|\/bundle|node:(child_process|http|net))(\.ts)?"/;

const UNIT_TESTS = ["apps", "libs"]
  .flatMap((top) => readdirSync(join(ROOT, top), { recursive: true, encoding: "utf8" }).map((name) => `${top}/${name}`))
  .filter((path) => path.endsWith(".test.ts") && !STARTS_SOMETHING.test(readFileSync(join(ROOT, path), "utf8")));

/** These are small files that take longest, so they would otherwise run last and alone. */
const LONGEST = /\/(faults|crawling|crawling-runs)\.test\.ts$/;

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => Number(!LONGEST.test(moduleId));
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

// Node would read these certificates at each of a thousand starts, and the tests reach no server but their own.
delete process.env.NODE_EXTRA_CA_CERTS;

export default defineConfig({
  resolve: { alias: [{ find: /^creel$/, replacement: join(ROOT, "apps/library/index.ts") }] },
  test: {
    env: Object.fromEntries(PROXY_VARIABLES.map((name) => [name, ""])),
    projects: [
      {
        extends: true,
        test: {
          name: "integration",
          include: ["**/*.test.ts"],
          exclude: ["**/node_modules/**", "dist/**", ...UNIT_TESTS],
          globalSetup: ["infra/services/shared-s3.ts", "infra/services/postgres-cluster.ts"],
        },
      },
      { extends: true, test: { name: "unit", include: UNIT_TESTS, isolate: false } },
    ],
    // Many tests spend their time waiting for a rate limit or a lease.
    maxWorkers: 4,
    sequence: { sequencer: LongestFirst },
    maxConcurrency: 8,
    testTimeout: 180_000,
    hookTimeout: 120_000,
  },
});
