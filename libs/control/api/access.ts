/** Who is calling. What they may do is in `authorise.ts`. */
import { timingSafeEqual } from "node:crypto";
import { presentToken, TOKEN_PREFIX } from "../../ledger/access/tokens.ts";
import type { Session } from "../../ledger/db/ledger.ts";
import type { Caller, Role } from "../../model/access.ts";
import { sha256 } from "../../util/digest.ts";
import { ForbiddenError, UnauthorisedError } from "./problems.ts";

/** The tokens in a coordinator's settings. */
export interface Tokens {
  full?: string | undefined;
  readOnly?: string | undefined;
}

/** Rejects a request that comes from nobody known. */
export type Authenticate = (request: Request) => Promise<Caller>;

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|\[?::1\]?)$/i.test(host);
}

function bearerOf({ headers }: Request): string {
  return /^Bearer +(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1] ?? "";
}

/** Compares hashes, so that neither the content nor the length of a token shows in the time taken. */
function matches(given: string, token: string | undefined): boolean {
  return token !== undefined && timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(token)));
}

function unlimited(actor: string, role: Role = "admin"): Caller {
  return { actor, role, sources: null };
}

function unknownToken(): UnauthorisedError {
  return new UnauthorisedError(
    'The coordinator refused the token. Set CREEL_API_TOKEN to the one that it was started with, or to one from "creel tokens create"',
  );
}

async function namedCaller(ledger: Session, secret: string): Promise<Caller> {
  const token = await presentToken(ledger, secret);
  if (!token) throw unknownToken();
  const { name, role, sources, state, revokedAt, expiresAt } = token;
  if (state === "revoked") throw new UnauthorisedError(`The token "${name}" was revoked at ${revokedAt}`);
  if (state === "expired") throw new UnauthorisedError(`The token "${name}" expired at ${expiresAt}`);
  return { actor: `token:${name}`, role, sources };
}

/** With no token, only this keeps a web page in the user's browser from driving the coordinator. */
function anonymousCaller({ url, headers }: Request): Caller {
  const { hostname, host } = new URL(url);
  const origin = headers.get("origin");
  if (isLoopback(hostname) && (origin === null || URL.parse(origin)?.host === host)) return unlimited("anonymous");
  throw new ForbiddenError("Without CREEL_API_TOKEN, the coordinator answers only its own origin on loopback");
}

/** A coordinator's callers. The settings' tokens need no ledger, so they work while it is down. */
export function byTokens({ full, readOnly }: Tokens, ledger: Session): Authenticate {
  return async (request) => {
    const given = bearerOf(request);
    if (matches(given, full)) return unlimited("setting:CREEL_API_TOKEN");
    if (matches(given, readOnly)) return unlimited("setting:CREEL_API_READ_TOKEN", "read");
    if (given.startsWith(TOKEN_PREFIX)) return namedCaller(ledger, given);
    if (full === undefined && readOnly === undefined) return anonymousCaller(request);
    throw unknownToken();
  };
}

/** The commands of a data directory's user, who alone can read this token. */
export function byOwnerToken(token: string, user: string): Authenticate {
  return async (request) => {
    if (!matches(bearerOf(request), token)) throw unknownToken();
    return unlimited(`user:${user}`);
  };
}
