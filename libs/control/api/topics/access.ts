import { z } from "zod";
import { auditEntrySchema, listAudit } from "../../../ledger/access/audit.ts";
import { createToken, listTokens, revokeToken, tokenSchema } from "../../../ledger/access/tokens.ts";
import { ROLES } from "../../../model/access.ts";
import { InvalidFields, UsageError } from "../../../util/errors.ts";
import { options } from "../../../util/validate.ts";
import { sourcesFor } from "../authorise.ts";
import { call } from "../call.ts";
import { duration, flag, text } from "../fields.ts";
import { page, pageOf, paging, readCursor } from "../paging.ts";

const tokenName = z
  .string()
  .regex(/^[a-z\d][\w.@-]{0,63}$/i, 'expected up to 64 letters, digits and "_.@-", beginning with a letter or digit');

const sourceName = text.regex(/^[^\s,*/\\]{1,200}$/, "expected the exact name of one source");

export const ACCESS_CALLS = {
  getAccess: call(
    {
      method: "GET",
      path: "/v1/access",
      summary: "Say who the caller is, and what their token may do",
      scope: "filtered",
      input: options({}),
      output: tokenSchema.pick({ role: true, sources: true }).extend({ actor: z.string() }),
    },
    async (_, __, { caller }) => caller,
  ),
  createToken: call(
    {
      method: "POST",
      path: "/v1/tokens",
      summary: "Make a named token. Only this answer has its secret",
      needs: "admin",
      audit: ({ name }: { name: string }) => ({ subject: `token ${name}` }),
      input: options({
        name: tokenName,
        role: z.enum(ROLES).default("read"),
        sources: z.array(sourceName).min(1).max(1000).optional(),
        allSources: flag.describe("In place of sources. An admin token is always for all"),
        expiresIn: duration.optional(),
      }),
      output: tokenSchema.extend({ secret: z.string() }),
    },
    async ({ backends }, { name, role, sources, allSources, expiresIn }, { caller, markCreated }) => {
      if (sources && role === "admin")
        throw new UsageError("An admin token can make tokens for any source, so it cannot be limited to some");
      if (Boolean(sources) === (allSources || role === "admin")) {
        const detail = "Either name the sources that the token is for, or say that it is for all sources";
        throw new InvalidFields(`${detail}: give --source or --all-sources, or in the API "sources" or "allSources"`, [
          { field: "", detail },
        ]);
      }
      const token = await createToken(backends.ledger, {
        name,
        role,
        sources: sources ? [...new Set(sources)].sort() : null,
        createdBy: caller.actor,
        expiresInMs: expiresIn,
      });
      markCreated();
      return token;
    },
  ),
  listTokens: call(
    {
      method: "GET",
      path: "/v1/tokens",
      summary: "List the named tokens by name, the revoked and expired too",
      needs: "admin",
      input: options(paging),
      output: page(tokenSchema),
    },
    async ({ backends }, { cursor, limit }) =>
      pageOf(
        await listTokens(backends.ledger, readCursor(cursor, text) ?? "", limit + 1),
        limit,
        (token) => token,
        ({ name }) => name,
      ),
  ),
  revokeToken: call(
    {
      method: "DELETE",
      path: "/v1/tokens/:token",
      summary: "Revoke a named token, on every coordinator at once",
      needs: "admin",
      input: options({ token: tokenName.describe("Its name") }),
      output: tokenSchema,
    },
    ({ backends }, { token }) => revokeToken(backends.ledger, token),
  ),
  listAudit: call(
    {
      method: "GET",
      path: "/v1/audit",
      summary: "List who changed what, newest first",
      scope: "filtered",
      input: options({
        source: text.optional(),
        actor: text.optional(),
        action: text.optional().describe("A call's name or its beginning, such as pause"),
        subject: text.optional().describe('Such as "run 12"'),
        within: duration.optional().describe("Only this long back, such as 7d"),
        ...paging,
      }),
      output: page(auditEntrySchema),
    },
    async ({ backends }, { source, within, cursor, limit, ...filter }, { caller }) =>
      pageOf(
        await listAudit(
          backends.ledger,
          { ...filter, sources: sourcesFor(caller, source), withinMs: within, before: readCursor(cursor, z.int()) },
          limit + 1,
        ),
        limit,
        (entry) => entry,
        ({ entry }) => Number(entry),
      ),
  ),
};
