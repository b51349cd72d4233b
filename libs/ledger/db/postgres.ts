import { Ledger } from "./ledger.ts";

/** A stopped process must not keep its locks for longer than its leases. */
export const SILENT_IN_TRANSACTION_MS = 5000;

/** Connects on first use, so that Postgres may start later than Creel. */
export function openPostgres(url: string): Ledger {
  const { host, pathname } = new URL(url);
  return new Ledger({
    config: {
      connectionString: url,
      max: 16,
      idle_in_transaction_session_timeout: SILENT_IN_TRANSACTION_MS,
      connectionTimeoutMillis: 10_000,
      keepAlive: true,
      keepAliveInitialDelayMillis: 5000,
    },
    describeOutage: (cause) =>
      `Cannot use Postgres at ${host}${pathname} (${cause}). Check CREEL_DATABASE_URL, and that Postgres and a coordinator are running`,
  });
}
