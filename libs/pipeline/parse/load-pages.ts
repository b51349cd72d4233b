import { createHash } from "node:crypto";
import { readMembers, streamBody } from "../../backends/store/segment-reader.ts";
import { DamagedError } from "../../backends/store/store.ts";
import type { ParseClaim, ParsedPage } from "../../ledger/frontier/claim-parses.ts";
import { findBody, markBodiesLost, type StoredBody } from "../../ledger/responses/bodies.ts";
import { pageUrl } from "../../model/identity.ts";
import type { Attachments } from "../../model/rendering.ts";
import { type Ending, failed, hashesOf, type RequestDetails, type StoredResponse } from "../../model/request.ts";
import { emptyResult } from "../../model/results.ts";
import { timed } from "../../util/telemetry/metrics.ts";
import type { Backends } from "../backends.ts";
import { followingMoves } from "../moved-bodies.ts";
import type { PageInHand } from "./run-handlers.ts";

/** A download is read only where it is small enough to be a block page. */
const MAX_INSPECTED_DOWNLOAD_BYTES = 1024 * 1024;

function needsBytes({ kind, body }: ParseClaim): boolean {
  return body !== null && (kind !== "download" || body.size <= MAX_INSPECTED_DOWNLOAD_BYTES);
}

/** What an `onError` handler gets as its page where the site gave none. */
function noResponse({ url }: ParseClaim): StoredResponse {
  return {
    url: pageUrl(url),
    status: 0,
    headers: {},
    engine: "http",
    fetchedAt: new Date().toISOString(),
    sha256: null,
  };
}

async function checksumFault(
  backends: Backends,
  { kind, details, response, error }: ParseClaim,
  body: StoredBody | null,
): Promise<Ending | null> {
  const checksum = kind === "download" ? (JSON.parse(details) as RequestDetails).download?.checksum : undefined;
  if (!checksum || !body || error || (response?.status ?? 0) >= 300) return null;
  const [algorithm = "", expected] = checksum.split(":");
  let actual = body.sha256;
  if (algorithm !== "sha256") {
    const hash = createHash(algorithm);
    for await (const chunk of await streamBody(followingMoves(backends, [body]), body)) hash.update(chunk);
    actual = hash.digest("hex");
  }
  return actual === expected
    ? null
    : failed("checksum", `its ${algorithm} checksum is ${actual}, and ${expected} was expected`);
}

async function loadAttachments(backends: Backends, hashes: Attachments<string>): Promise<Attachments<Uint8Array>> {
  const loading = Object.entries(hashes).map(async ([name, sha256]) => {
    const body = await findBody(backends.ledger, sha256);
    const [member] = body ? await readMembers(followingMoves(backends, [body]), [body]) : [];
    if (member instanceof Uint8Array) return [name, member];
    throw member ?? new DamagedError(`The ledger has lost the place of its ${name}`);
  });
  return Object.fromEntries(await Promise.all(loading));
}

/** Reads the claims' bodies from the store. Those that cannot go to a handler come back failed. */
export async function loadPages(
  backends: Backends,
  claims: ParseClaim[],
): Promise<{ ready: PageInHand[]; failures: ParsedPage[] }> {
  const wanted = claims.filter(needsBytes);
  const bodies = wanted.flatMap(({ body }) => body ?? []);
  const members = await timed(
    backends.metrics.storeSeconds,
    "read",
    readMembers(followingMoves(backends, bodies), bodies),
  );
  const memberOf = new Map(wanted.map((claim, index) => [claim, members[index]]));
  const [ready, failures]: [PageInHand[], ParsedPage[]] = [[], []];
  for (const claim of claims) {
    if (claim.error) claim.response ??= noResponse(claim);
    const { url, kind, details, isStart, priority, response, body } = claim;
    try {
      const member = memberOf.get(claim) ?? null;
      if (member instanceof DamagedError) throw member;
      if (!response || (response.sha256 && !body)) throw new DamagedError("The ledger has lost the place of its body");
      const fault = await checksumFault(backends, claim, body);
      const attachments = response.attachments ? await loadAttachments(backends, response.attachments) : undefined;
      if (fault) failures.push({ claim, result: emptyResult({ ...fault, stage: "fetch" }) });
      else
        ready.push({
          claim,
          task: {
            url,
            kind,
            details,
            isStart,
            priority,
            error: claim.error ?? undefined,
            response,
            member,
            attachments,
            size: body?.size ?? 0,
          },
        });
    } catch (error) {
      if (!(error instanceof DamagedError)) throw error;
      failures.push({ claim, result: emptyResult({ ...failed("store", error.message), stage: "fetch" }) });
    }
  }
  return { ready, failures };
}

export function noteLostBodies({ ledger }: Backends, pages: ParsedPage[]): Promise<void> {
  return markBodiesLost(
    ledger,
    pages.flatMap(({ claim, result }) =>
      result.ending?.cause === "store" && claim.response ? hashesOf(claim.response) : [],
    ),
  );
}
