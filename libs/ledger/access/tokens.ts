/** Named tokens. Each is 256 random bits, so a plain SHA-256 is all that need be stored of it. */

import { hash, randomBytes } from "node:crypto";
import { z } from "zod";
import { ROLES, type Role } from "../../model/access.ts";
import { ConflictError, NotFoundError } from "../../util/errors.ts";
import { isoTime } from "../db/clock.ts";
import { inMs, NOW, WITHOUT_SYNC } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";

/** Tells a named token from the settings' own, and lets a secret scanner find one. */
export const TOKEN_PREFIX = "creel_";
const NOTE_USE_EVERY_MS = 60_000;

export const tokenSchema = z.object({
  name: z.string(),
  role: z.enum(ROLES),
  sources: z.array(z.string()).nullable().describe("Null for every source"),
  state: z.enum(["active", "expired", "revoked"]),
  createdBy: z.string(),
  createdAt: z.string(),
  expiresAt: z.string().nullable(),
  lastUsedAt: z.string().nullable().describe("To within a minute"),
  revokedAt: z.string().nullable(),
});

export type Token = z.output<typeof tokenSchema>;

export interface NewToken {
  name: string;
  role: Role;
  sources: string[] | null;
  createdBy: string;
  expiresInMs: number | undefined;
}

const STATE = sql<Token["state"]>`
  case when revoked_at is not null then 'revoked' when expires_at <= now() then 'expired' else 'active' end`;

const TOKENS = db
  .selectFrom("api_tokens")
  .select((eb) => [
    "name",
    "role",
    "sources",
    STATE.as("state"),
    "createdBy",
    isoTime(eb.ref("createdAt")).as("createdAt"),
    isoTime(eb.ref("expiresAt")).as("expiresAt"),
    isoTime(eb.ref("lastUsedAt")).as("lastUsedAt"),
    isoTime(eb.ref("revokedAt")).as("revokedAt"),
  ]);

function hashOf(secret: string): Buffer {
  return hash("sha256", secret, "buffer");
}

async function getToken(session: Session, name: string): Promise<Token> {
  const [token] = await session.rows(TOKENS.where("name", "=", name));
  if (!token) throw new NotFoundError(`There is no token "${name}"`);
  return token;
}

export async function createToken(
  session: Session,
  { expiresInMs, ...token }: NewToken,
): Promise<Token & { secret: string }> {
  const secret = TOKEN_PREFIX + randomBytes(32).toString("hex");
  const [created] = await session.rows(
    db
      .insertInto("api_tokens")
      .values({ ...token, sha256: hashOf(secret), expiresAt: expiresInMs === undefined ? null : inMs(expiresInMs) })
      .onConflict((conflict) => conflict.column("name").doNothing())
      .returning("name"),
  );
  if (!created)
    throw new ConflictError(
      `There is already a token "${token.name}". Even a revoked one keeps its name: choose another`,
    );
  return { ...(await getToken(session, token.name)), secret };
}

export function listTokens(session: Session, after: string, limit: number): Promise<Token[]> {
  return session.rows(TOKENS.where("name", ">", after).orderBy("name").limit(limit));
}

export async function revokeToken(session: Session, name: string): Promise<Token> {
  await session.rows(
    db.updateTable("api_tokens").set({ revokedAt: NOW }).where("name", "=", name).where("revokedAt", "is", null),
  );
  return getToken(session, name);
}

/** Finds a token by its secret, whatever its state, and notes the use of an active one. */
export async function presentToken(session: Session, secret: string): Promise<Token | undefined> {
  const sha256 = hashOf(secret);
  const isUseNew = sql<boolean>`coalesce(last_used_at < ${inMs(-NOTE_USE_EVERY_MS)}, true)`;
  const [found] = await session.rows(TOKENS.select(isUseNew.as("isUseNew")).where("sha256", "=", sha256));
  if (found?.state === "active" && found.isUseNew)
    await session.rows(
      db.updateTable("api_tokens").set({ lastUsedAt: NOW }).where("sha256", "=", sha256).where(WITHOUT_SYNC),
    );
  return found;
}
