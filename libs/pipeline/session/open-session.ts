import type { SessionStart } from "../../handlers/threads/protocol.ts";
import type { Ledger } from "../../ledger/db/ledger.ts";
import type { Claim } from "../../ledger/frontier/leases.ts";
import type { Run } from "../../ledger/runs/runs.ts";
import { domainsOf, isReplay, openSession } from "../../ledger/sessions/sessions.ts";
import { domainOf } from "../../model/domain.ts";

/** The domains that a run is known to be about. A browser's export may hold the cookies of all its owner's sites. */
async function ownDomains(ledger: Ledger, run: Run, { login }: SessionStart): Promise<Set<string>> {
  const scoped = (run.settings.scope.domains ?? []).filter((domain) => domain !== "*");
  const urls = [...scoped.map((domain) => `http://${domain}`), ...(login ? [login.url] : [])];
  return new Set([...(await domainsOf(ledger, run.id)), ...urls.map((url) => domainOf(new URL(url)))]);
}

/** Gives a run its login and a browser's cookies. Throws a UsageError for a bad export; false where the lease was lost. */
export async function beginSession(ledger: Ledger, run: Run, claim: Claim, start: SessionStart): Promise<boolean> {
  const { login, cookieFile } = start;
  if (!cookieFile || isReplay(run)) return openSession(ledger, run, claim, { login });
  const { importCookies } = await import("./import-cookies.ts");
  const imported = await importCookies(cookieFile, await ownDomains(ledger, run, start), login !== null);
  return openSession(ledger, run, claim, { login, imported });
}
