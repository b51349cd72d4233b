import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { defineConfig, type TestUserConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { PROXY_VARIABLES } from "./test/support/environment.ts";

const ROOT = fileURLToPath(new URL(".", import.meta.url));

/** A test that imports one of these starts a server, a process or a thread, or needs the build. */
const STARTS_SOMETHING =
  /from "[^"]*(support\/(services|ledgers|fleet|side|creel)|testing\/(servers|ledgers)|\/thread(-pool)?|\/pglite|\/bundle|node:(child_process|http|net))(\.ts)?"/;

/** A test that does this may leave its process changed. */
const CHANGES_PROCESS = /process\.env|\bvi\./;

const MODULE_TESTS = ["apps", "libs"]
  .flatMap((top) => readdirSync(join(ROOT, top), { recursive: true, encoding: "utf8" }).map((name) => `${top}/${name}`))
  .filter((path) => path.endsWith(".test.ts"));

const without = (sign: RegExp) => MODULE_TESTS.filter((path) => !sign.test(readFileSync(join(ROOT, path), "utf8")));

const UNIT_TESTS = without(STARTS_SOMETHING);
/** Like the unit tests, these share their processes, since a new one takes longer to load than most of them run. */
const LIBRARY_TESTS = without(CHANGES_PROCESS).filter((path) => !UNIT_TESTS.includes(path));

/** These are small files that take longest, so they would otherwise run last and alone. */
const LONGEST = /\/(faults|crawling-\w+|console|history|bad-days)\.test\.ts$/;

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => Number(!LONGEST.test(moduleId));
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

// Node would read these certificates at each of a thousand starts, and the tests reach no server but their own.
delete process.env.NODE_EXTRA_CA_CERTS;

function project(test: TestUserConfig) {
  const env = Object.fromEntries(PROXY_VARIABLES.map((name) => [name, ""]));
  return {
    resolve: { alias: [{ find: /^creel$/, replacement: join(ROOT, "apps/library/index.ts") }] },
    test: { env, maxConcurrency: 8, testTimeout: 180_000, hookTimeout: 120_000, ...test },
  };
}

export default defineConfig({
  test: {
    // Here and not in a project, so that all share its servers.
    globalSetup: ["infra/services/shared-s3.ts", "infra/services/postgres-cluster.ts"],
    projects: [
      project({
        name: "integration",
        include: ["**/*.test.ts"],
        exclude: ["**/node_modules/**", "dist/**", ...LIBRARY_TESTS, ...UNIT_TESTS],
      }),
      project({ name: "libraries", include: LIBRARY_TESTS, isolate: false }),
      project({ name: "unit", include: UNIT_TESTS, isolate: false }),
    ],
    // Many tests spend their time waiting for a rate limit or a lease.
    maxWorkers: 4,
    sequence: { sequencer: LongestFirst },
  },
});
