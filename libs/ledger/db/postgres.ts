import { codeOf, messageOf } from "../../util/errors.ts";
import { Ledger } from "./ledger.ts";
import { ReadOnlyServer } from "./server-session.ts";

/** A stopped process must not keep its locks for longer than its leases. */
export const SILENT_IN_TRANSACTION_MS = 5000;

/** pg takes these for `verify-full`, and says so in a warning that would break the logs' format. */
const VERIFYING_MODES = /([?&]sslmode=)(?:prefer|require|verify-ca)(?=&|$)/;

export function withKnownSslMode(url: string): string {
  return /[?&]uselibpqcompat\b/.test(url) ? url : url.replace(VERIFYING_MODES, "$1verify-full");
}

function mendOf(error: unknown): string {
  const code = codeOf(error) ?? "";
  if (code === ReadOnlyServer.CODE)
    return "Work resumes when a failover is over. Otherwise check that CREEL_DATABASE_URL names the primary";
  if (code === "3F000" || (code === "42501" && /\bschema\b/.test(messageOf(error))))
    return "Creel's user must own the database, or have USAGE and CREATE on its schema. From Postgres 15 on, a grant on the database is not enough";
  if (/SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)/.test(code))
    return "If a private authority signed its certificate, add sslrootcert=FILE to CREEL_DATABASE_URL";
  return "Check CREEL_DATABASE_URL, and that Postgres and a coordinator are running";
}

/** Connects on first use, so that Postgres may start later than Creel. */
export function openPostgres(url: string): Ledger {
  const { host, pathname } = new URL(url);
  return new Ledger({
    config: {
      connectionString: withKnownSslMode(url),
      max: 16,
      connectionTimeoutMillis: 10_000,
      keepAlive: true,
      keepAliveInitialDelayMillis: 5000,
    },
    settings: [`idle_in_transaction_session_timeout = ${SILENT_IN_TRANSACTION_MS}`],
    describeOutage: (error) => `Cannot use Postgres at ${host}${pathname} (${messageOf(error)}). ${mendOf(error)}`,
  });
}
