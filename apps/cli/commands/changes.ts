import type { Change } from "../../../libs/ledger/records/read-records.ts";
import { canonicalJson } from "../../../libs/util/json.ts";
import { EXIT, type ExitStatus } from "../exit-status.ts";
import type { Session } from "../session.ts";
import { rejectUnknownRun, storedSource } from "../stored-source.ts";
import { print, printJson, shorten } from "../terminal.ts";
import type { JsonOption } from "./options.ts";

function detailOf({ before, after }: Change): string {
  if (!before || !after) return shorten(after ?? before);
  return Object.keys({ ...before, ...after })
    .filter((field) => canonicalJson(before[field]) !== canonicalJson(after[field]))
    .map((field) => `${field}: ${shorten(before[field], 50)} → ${shorten(after[field], 50)}`)
    .join(", ");
}

export async function changes(
  session: Session,
  argument: string,
  { since, json }: JsonOption & { since?: string },
): Promise<ExitStatus> {
  const stored = await storedSource(session, argument, false);
  if (!stored) return EXIT.incomplete;
  const { items } = await session
    .ask((client) => client.lines("exportChanges", { source: stored.name, since }))
    .catch((error) => rejectUnknownRun(stored.name, error));
  let count = 0;
  for await (const item of items) {
    count += 1;
    await (json ? printJson(item) : print(`${item.change.padEnd(7)}  ${item.kind} ${item.id}  ${detailOf(item)}`));
  }
  if (count === 0) session.screen.say("No record changed");
  return EXIT.ok;
}
