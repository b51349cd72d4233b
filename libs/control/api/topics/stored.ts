/** What was fetched: a run's pages, a URL's response, and the bodies of both. */
import type { Readable } from "node:stream";
import { z } from "zod";
import { openBody } from "../../../backends/store/segment-reader.ts";
import { storedPageSchema, streamStoredPages } from "../../../ledger/reports/stored-pages.ts";
import { findBody } from "../../../ledger/responses/bodies.ts";
import { latestResponseSchema } from "../../../ledger/responses/latest-response.ts";
import type { Backends } from "../../../pipeline/backends.ts";
import { followingMoves } from "../../../pipeline/moved-bodies.ts";
import { NotFoundError } from "../../../util/errors.ts";
import { options } from "../../../util/validate.ts";
import { detailedRun } from "../../runs.ts";
import { sourcesFor } from "../authorise.ts";
import { call } from "../call.ts";
import { text } from "../fields.ts";

const TEXT_BYTES = 256_000;

/** A body may be gigabytes long, so the rest is left unread. */
async function startOf(body: Readable): Promise<Buffer> {
  const pieces: Buffer[] = [];
  let length = 0;
  for await (const piece of body) {
    pieces.push(piece);
    length += piece.length;
    if (length >= TEXT_BYTES) break;
  }
  return Buffer.concat(pieces, Math.min(length, TEXT_BYTES));
}

async function storedBody(backends: Backends, sha256: string) {
  const location = await findBody(backends.ledger, sha256);
  if (!location) throw new NotFoundError(`The store has no body ${sha256}`);
  return { ...(await openBody(followingMoves(backends, [location]), location)), size: location.size };
}

export const STORED_CALLS = {
  exportPages: call(
    {
      method: "GET",
      path: "/v1/runs/:run/pages/export",
      summary: "Stream the stored pages that a run's handlers read, each with the records that it gave",
      input: options({ run: text }),
      output: storedPageSchema,
      answers: "lines",
    },
    async ({ backends: { ledger } }, { run }) => ({
      chunks: streamStoredPages(ledger, (await detailedRun(ledger, run)).id),
    }),
  ),
  findResponse: call(
    {
      method: "GET",
      path: "/v1/responses/latest",
      summary: "Find the latest stored response to a GET of a URL, through its redirects, for one source or any",
      scope: "filtered",
      input: options({ url: z.url(), source: text.optional() }),
      output: z.object({ response: latestResponseSchema.nullable() }),
    },
    async ({ backends: { ledger } }, { url, source }, { caller }) => {
      const { storedResponse } = await import("../../stored-response.ts");
      return { response: await storedResponse(ledger, new URL(url), sourcesFor(caller, source)) };
    },
  ),
  getBody: call(
    {
      method: "GET",
      path: "/v1/bodies/:sha256",
      summary: "Download a stored body. The header creel-headers holds its response's headers, as base64url JSON",
      scope: "body",
      input: options({ sha256: z.hash("sha256") }),
      output: z.unknown(),
      answers: "bytes",
    },
    async ({ backends }, { sha256 }) => {
      const { headers, body, size } = await storedBody(backends, sha256);
      return {
        // A stored page must never run in the coordinator's origin.
        headers: {
          "content-disposition": "attachment",
          "content-security-policy": "sandbox",
          "x-content-type-options": "nosniff",
          "creel-size": String(size),
          "creel-headers": Buffer.from(JSON.stringify(headers)).toString("base64url"),
        },
        chunks: body,
      };
    },
  ),
  getBodyText: call(
    {
      method: "GET",
      path: "/v1/bodies/:sha256/text",
      summary: "Get the first 256 kB of a stored body, decoded as for a handler",
      scope: "body",
      input: options({ sha256: z.hash("sha256") }),
      output: z.object({
        headers: z.record(z.string(), z.string()),
        bytes: z.number().describe("Of the whole body"),
        text: z.string(),
        truncated: z.boolean(),
      }),
    },
    async ({ backends }, { sha256 }) => {
      const { decodeText } = await import("../../../util/text/decode.ts");
      const { headers, body, size } = await storedBody(backends, sha256);
      const { text } = decodeText(await startOf(body), headers["content-type"]);
      return { headers, bytes: size, text, truncated: size > TEXT_BYTES };
    },
  ),
};
