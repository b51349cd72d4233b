import { allOf, LONGEST_PAGE } from "../../../libs/control/api/paging.ts";
import type { AuditEntry } from "../../../libs/ledger/access/audit.ts";
import type { Token } from "../../../libs/ledger/access/tokens.ts";
import type { Role } from "../../../libs/model/access.ts";
import { EXIT, type ExitStatus } from "../exit-status.ts";
import { printList, shortTime, type Table } from "../listing.ts";
import type { Session } from "../session.ts";
import { print, printJson } from "../terminal.ts";
import type { JsonOption, RunOption } from "./options.ts";

const TOKENS: Table<Token> = {
  headings: ["token", "role", "sources", "state", "last used", "expires", "made by"],
  row: ({ name, role, sources, state, lastUsedAt, expiresAt, createdBy }) => [
    name,
    role,
    sources?.join(", ") ?? "(all)",
    state,
    shortTime(lastUsedAt),
    shortTime(expiresAt),
    createdBy,
  ],
  whenEmpty: 'There are no named tokens. "creel tokens create" makes one',
};

const AUDIT: Table<AuditEntry> = {
  headings: ["when", "who", "action", "source", "subject", "outcome", "details"],
  row: ({ at, actor, action, source, subject, outcome, details, note }) => [
    shortTime(at),
    actor,
    action,
    source ?? "",
    subject ?? "",
    outcome,
    [
      ...Object.entries(details)
        .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
        .filter((detail) => !/=(\{\}|false)$/.test(detail)),
      ...(note ? [`(${note})`] : []),
    ].join(" "),
  ],
  whenEmpty: "The audit list has no such entry",
};

export function list(session: Session, { json }: JsonOption): Promise<ExitStatus> {
  const page = (cursor: string | undefined) => session.call("listTokens", { cursor, limit: LONGEST_PAGE });
  return printList(session, session.hasData ? allOf(page) : [], TOKENS, json);
}

export async function create(
  session: Session,
  name: string,
  { source, json, ...limits }: JsonOption & { role: Role; source?: string[]; allSources?: boolean; expiresIn?: string },
): Promise<ExitStatus> {
  const sources = source && (await Promise.all(source.map(async (given) => (await session.source(given)).name)));
  const token = await session.call("createToken", { name, sources, ...limits });
  if (json) await printJson(token);
  else {
    await print(token.secret);
    session.screen.say(`This is the token "${name}". Keep it now: it cannot be shown again`);
  }
  return EXIT.ok;
}

export async function revoke(session: Session, token: string, { json }: JsonOption): Promise<ExitStatus> {
  return printList(session, [await session.call("revokeToken", { token })], TOKENS, json);
}

export async function audit(
  session: Session,
  argument: string | undefined,
  { run, limit, json, ...filter }: RunOption & { actor?: string; action?: string; within?: string; limit: number },
): Promise<ExitStatus> {
  const source = argument === undefined ? undefined : (await session.source(argument)).name;
  const asked = { ...filter, source, subject: run && `run ${run}`, limit: Math.min(limit, LONGEST_PAGE) };
  const page = (cursor: string | undefined) => session.call("listAudit", { ...asked, cursor });
  return printList(session, session.hasData ? allOf(page, limit) : [], AUDIT, json);
}
