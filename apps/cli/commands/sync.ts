import { type ReadDelta, sync as syncTables } from "../../../libs/delivery/sync/sync.ts";
import type { DeltaRow } from "../../../libs/ledger/records/delta.ts";
import { EXIT, type ExitStatus } from "../exit-status.ts";
import type { Session } from "../session.ts";
import { storedSource } from "../stored-source.ts";
import { figure, print, printJson } from "../terminal.ts";
import type { JsonOption } from "./options.ts";

export async function sync(
  session: Session,
  argument: string,
  { to, prefix, reload, json }: JsonOption & { to: string; prefix?: string; reload?: boolean },
): Promise<ExitStatus> {
  const stored = await storedSource(session, argument, false);
  if (!stored) return EXIT.incomplete;
  const source = stored.name;
  const readDelta: ReadDelta = async (after) => {
    const { headers, items } = await session.ask((client) => client.lines("exportDelta", { source, after }));
    return {
      cursor: String(headers["creel-cursor"]),
      run: String(headers["creel-release"]),
      isWhole: headers["creel-whole"] === "true",
      rows: items as AsyncIterable<DeltaRow>,
    };
  };
  const onWait = (): void => session.screen.say("Waiting for another process that is writing to the database");
  const result = await syncTables(readDelta, { source, to, prefix, reload, onWait });
  const { release, written, removed, tables, reloaded } = result;
  if (reloaded && !json) session.screen.say("Every record was read");
  await (json
    ? printJson(result)
    : print(
        `Level with the release of run ${release}: ${figure(written)} row(s) written, ${figure(removed)} removed. Tables: ${Object.values(tables).join(", ") || "none"}`,
      ));
  return EXIT.ok;
}
