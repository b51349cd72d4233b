import { allOf, LONGEST_PAGE } from "../../../libs/control/api/paging.ts";
import type { Release } from "../../../libs/ledger/records/releases.ts";
import { EXIT, type ExitStatus } from "../exit-status.ts";
import { printList, shortTime, type Table } from "../listing.ts";
import type { Session } from "../session.ts";
import { rejectUnknownRun, storedSource } from "../stored-source.ts";
import { figure, paramsText, print, printJson } from "../terminal.ts";
import type { JsonOption } from "./options.ts";

const TABLE: Table<Release> = {
  headings: ["release", "released", "run", "records", "params"],
  row: ({ release, releasedAt, run, rollback, forced, added, changed, removed, params }) => [
    release,
    shortTime(releasedAt),
    rollback ? `rollback to ${run}` : `${run}${forced ? " (by hand)" : ""}`,
    `+${figure(added)} ~${figure(changed)} -${figure(removed)}`,
    paramsText(params ?? {}),
  ],
  whenEmpty: 'It has no release yet. A complete "creel run" makes one',
};

export async function releases(
  session: Session,
  argument: string,
  { limit, json }: JsonOption & { limit?: number },
): Promise<ExitStatus> {
  const { source } = await session.runOf(await session.source(argument), undefined);
  const page = (cursor: string | undefined) => session.call("listReleases", { source, cursor, limit: LONGEST_PAGE });
  return printList(session, allOf(page, limit), TABLE, json);
}

export async function rollback(
  session: Session,
  argument: string,
  { to, json }: JsonOption & { to?: string },
): Promise<ExitStatus> {
  const stored = await storedSource(session, argument, true);
  if (!stored) return EXIT.incomplete;
  const source = stored.name;
  const release = await session.call("rollBack", { source, to }).catch((error) => rejectUnknownRun(source, error));
  const { run, added, changed, removed } = release;
  await (json
    ? printJson(release)
    : print(
        `${source} is back at the release of run ${run}: ${figure(added)} added, ${figure(changed)} changed, ${figure(removed)} removed`,
      ));
  return EXIT.ok;
}
