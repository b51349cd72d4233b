/** Pages that hang or kill a parser cost other sources too, so the log names them, and too many pause their run. */
import type { ParseClaim, ParsedPage } from "../../ledger/frontier/claim-parses.ts";
import type { Run } from "../../ledger/runs/runs.ts";
import { noteStoppage } from "../../ledger/runs/stoppages.ts";
import type { Log } from "../../util/telemetry/log.ts";
import type { Backends } from "../backends.ts";

/** For a claim with strikes: the process that died could not say what it was doing. */
export function logCrash(log: Log, { id, source }: Run, { url, kind, strikes }: ParseClaim): void {
  const doing = kind === "discover" ? "its start" : url;
  log.trouble(`A parser's process has died ${strikes} time(s) while ${source} was at ${doing}`, {
    source,
    run: id,
    url,
  });
}

export async function countStoppages({ ledger, log }: Backends, { id, source }: Run, pages: ParsedPage[]) {
  for (const { claim, stoppage } of pages) {
    if (!stoppage) continue;
    const { url } = claim;
    const fields = { source, run: id, url };
    if (stoppage === "timeout") log.trouble(`A handler of ${source} ran out of time at ${url}`, fields);
    const reason = await noteStoppage(ledger, id, { stoppage, url });
    if (reason) log.trouble(`Run ${id} of ${source} is paused, because ${reason}`, fields);
  }
}
