/** What a caller may do. Every call passes through here, and what nothing here allows to a limited token is refused. */
import { isBodyOf, OWNED, type Owned, sourceOf } from "../../ledger/access/owners.ts";
import type { Session } from "../../ledger/db/ledger.ts";
import { type Caller, covers, hasRole, type Role } from "../../model/access.ts";
import { NO_BODY } from "../../model/request.ts";
import { NotFoundError } from "../../util/errors.ts";
import { idOf } from "../context.ts";
import type { Call, Scope } from "./call.ts";
import { ForbiddenError } from "./problems.ts";

/** A request's arguments, before they are validated. */
export type Given = Record<string, unknown>;

export function isInPath({ path }: Call, field: string): boolean {
  return path.split("/").includes(`:${field}`);
}

function ownedIn(call: Call): Owned | undefined {
  return OWNED.find((thing) => isInPath(call, thing));
}

export function scopeOf(call: Call): Scope {
  return call.scope ?? (isInPath(call, "source") || ownedIn(call) ? "source" : "fleet");
}

export function roleFor({ needs, method }: Call): Role {
  return needs ?? (method === "GET" ? "read" : "operate");
}

/** The source of what the path names, or else the one in the arguments. */
export async function sourceOfCall(ledger: Session, call: Call, given: Given): Promise<string | undefined> {
  const thing = ownedIn(call);
  if (!thing) return typeof given.source === "string" ? given.source : undefined;
  const source = await sourceOf(ledger, thing, idOf(thing, String(given[thing])));
  if (source === undefined) throw new NotFoundError(`There is no ${thing} ${given[thing]}`);
  return source;
}

/** Why a token for these sources may not make the call, if it may not. */
async function beyond(ledger: Session, sources: string[], call: Call, given: Given): Promise<string | undefined> {
  const scope = scopeOf(call);
  if (scope === "fleet") return "this call is about the whole fleet";
  if (typeof given.source === "string" && !covers({ sources }, given.source)) return `not for "${given.source}"`;
  if (scope === "body") {
    // A record whose request got no body cites the empty one, which tells nobody anything.
    const isTheirs = given.sha256 === NO_BODY || (await isBodyOf(ledger, String(given.sha256), sources));
    return isTheirs ? undefined : "none of them has that body";
  }
  const source = await sourceOfCall(ledger, call, given);
  if (source === undefined) return scope === "source" ? "this call names no source" : undefined;
  return covers({ sources }, source) ? undefined : `that ${ownedIn(call)} is another source's`;
}

export async function authorise(ledger: Session, caller: Caller, call: Call, given: Given): Promise<void> {
  const needed = roleFor(call);
  if (!hasRole(caller, needed))
    throw new ForbiddenError(needed === "admin" ? "This call needs an admin token" : "This token can only read");
  const reason = caller.sources && (await beyond(ledger, caller.sources, call, given));
  if (reason) throw new ForbiddenError(`This token is only for ${caller.sources?.join(", ")}, and ${reason}`);
}

/** For a list's filter: the source that was asked for, or else the caller's own. Undefined stands for all. */
export function sourcesFor({ sources }: Caller, asked?: string): string[] | undefined {
  return asked === undefined ? (sources ?? undefined) : [asked];
}
