import { allOf } from "../../../libs/control/api/paging.ts";
import { EXIT, type ExitStatus } from "../exit-status.ts";
import type { Session } from "../session.ts";
import { checkKind, storedSource } from "../stored-source.ts";
import { print, printJson } from "../terminal.ts";
import type { JsonOption } from "./options.ts";

const HITS_A_CALL = 100;

export async function search(
  session: Session,
  argument: string,
  words: string[],
  { kind, limit, json }: JsonOption & { kind?: string; limit: number },
): Promise<ExitStatus> {
  const stored = await storedSource(session, argument, false);
  if (!stored) return EXIT.incomplete;
  checkKind(stored, kind);
  const asked = { source: stored.name, query: words.join(" "), kind, limit: Math.min(limit, HITS_A_CALL) };
  let count = 0;
  for await (const hit of allOf((cursor) => session.call("search", { ...asked, cursor }), limit)) {
    count += 1;
    const heading = [`${hit.kind} ${hit.id}`, hit.title?.replace(/\s+/g, " ")].filter(Boolean).join("  ");
    await (json ? printJson(hit) : print(`${heading}\n  ${hit.snippet}`));
  }
  if (count === 0) session.screen.say("No record matches");
  return EXIT.ok;
}
