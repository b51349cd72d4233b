/** A Creel whose ledger is within reach, so that a day can pass in no time. */
import { join } from "node:path";
import { embeddedCoordinator } from "../../apps/coordinator/embedded.ts";
import { byTokens } from "../../libs/control/api/access.ts";
import { apiRoutes } from "../../libs/control/api/routes.ts";
import type { Ledger } from "../../libs/ledger/db/ledger.ts";
import { openPostgres } from "../../libs/ledger/db/postgres.ts";
import { sql } from "../../libs/ledger/db/sql.ts";
import { listen } from "../../libs/runtime/http-server.ts";
import { openSourceCode } from "../../libs/runtime/source-code.ts";
import { digest } from "../../libs/util/digest.ts";
import { readSettings } from "../../libs/util/settings.ts";
import { Log } from "../../libs/util/telemetry/log.ts";
import { Fleet, TOKEN } from "../support/fleet.ts";

export interface Rig {
  creel: Fleet;
  /** Makes all that is in doubt a day older, and lets the site's robots.txt expire. */
  passDay(source: string, origin: string): Promise<void>;
  close(): Promise<void>;
}

function rigOf(creel: Fleet, ledger: Ledger, close: () => Promise<unknown>): Rig {
  return {
    creel,
    async passDay(source, origin) {
      await ledger.rows(sql`update robots set expires_at = now() where origin = ${origin}`);
      const keys = await ledger.rows(
        sql<{ paramsKey: string }>`select distinct params_key from runs where source = ${source}`,
      );
      for (const collection of keys.map(({ paramsKey }) => digest(source, paramsKey))) {
        await ledger.rows(sql`update doubts set since = since - interval '1 day' where collection = ${collection}`);
        await ledger.rows(sql`
          update known_pages set lost_since = lost_since - interval '1 day' where collection = ${collection} and lost_since is not null`);
      }
    },
    close: () => close().then(() => creel.close()),
  };
}

/** The embedded ledger has one connection, so this Creel runs in the caller's own process. */
async function embedded(): Promise<Rig> {
  const creel = Fleet.unstarted();
  const settings = readSettings({ ...creel.serviceEnv, CREEL_DATA_DIR: join(creel.dir, ".creel") });
  const info = (fields: object, msg: string) => creel.hear(JSON.stringify({ ...fields, msg }));
  const log = new Log({ info, warn: console.error, error: console.error });
  const code = openSourceCode(settings, console.error);
  const coordinator = await embeddedCoordinator(settings, code, log);
  await coordinator.start();
  const server = await listen(
    apiRoutes(coordinator.handlers, byTokens({ full: TOKEN }, coordinator.backends.ledger), coordinator.backends),
    { host: "127.0.0.1", port: 0 },
  );
  creel.env.CREEL_COORDINATOR_URL = server.url;
  return rigOf(creel, coordinator.backends.ledger, async () => {
    await server.close(0);
    await coordinator.stop(1000);
    await code.threadPool.close();
  });
}

async function fleet(): Promise<Rig> {
  const creel = await Fleet.start({ fetchers: 2, parsers: 2 });
  const ledger = openPostgres(creel.serviceEnv.CREEL_DATABASE_URL ?? "");
  return rigOf(creel, ledger, () => ledger.close());
}

export const RIGS = { embedded, fleet };
