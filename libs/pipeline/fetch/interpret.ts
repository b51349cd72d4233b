import { buffer } from "node:stream/consumers";
import { type Capture, putLargeCapture } from "../../backends/store/segment-writer.ts";
import { knownBodies, type StoredBody } from "../../ledger/responses/bodies.ts";
import { type ArchivedRequest, archivedRequest } from "../../model/archived-request.ts";
import { REFRESHES_TO } from "../../model/refresh.ts";
import type { StoredResponse } from "../../model/request.ts";
import { hasSessionFolder } from "../../model/session-ids.ts";
import { BASE_URL } from "../../model/steady-headers.ts";
import type { CodedBody, SpooledBody } from "../../net/engine.ts";
import { parseRobots } from "../../net/robots/robots.ts";
import { SETS_COOKIE } from "../../policy/fetch/redirects.ts";
import { afterRobots, revalidatedHeaders } from "../../policy/fetch/responses.ts";
import { afterErrorStatus } from "../../policy/fetch/retries.ts";
import { selectedBy } from "../../policy/fetch/vary.ts";
import { sha256 } from "../../util/digest.ts";
import { free } from "../../util/free.ts";
import type { Backends } from "../backends.ts";
import { throughOutages } from "../outages.ts";
import { afterResponse } from "./outcomes.ts";
import type { Fetched, Payload } from "./pack-batch.ts";
import { refreshToFollow } from "./refresh.ts";
import type { Prepared, Received } from "./transmit.ts";

/** A download this small shares a segment with pages. */
const SMALL_DOWNLOAD_BYTES = 1024 * 1024;
const ATTACHMENT_TYPES = { screenshot: "image/png", captured: "application/json", evaluated: "application/json" };

/** Each is a WARC record of its own, under a URN of the kind that web archives give screenshots. */
function capturesOf({ url, attachments = {} }: Received): [name: string, Capture][] {
  return Object.entries(ATTACHMENT_TYPES).flatMap(([name, type]) => {
    const body = attachments[name as keyof typeof attachments];
    const head = { url: `urn:${name}:${url}`, status: 200, headers: { "content-type": type }, fetchedAt: new Date() };
    return body ? [[name, { ...head, body, size: body.length, sha256: sha256(body) }]] : [];
  });
}

async function contentOf(
  { ledger, store, log }: Backends,
  signal: AbortSignal,
  head: StoredResponse & { request: ArchivedRequest },
  body: Buffer | SpooledBody | null,
): Promise<{ digest: string | null; body?: Buffer; stored?: StoredBody }> {
  if (body === null || Buffer.isBuffer(body)) return body ? { digest: sha256(body), body } : { digest: null };
  try {
    if (body.size <= SMALL_DOWNLOAD_BYTES) return { digest: body.sha256, body: await buffer(body.open()) };
    const { size, sha256: digest } = body;
    if ((await throughOutages(log, signal, () => knownBodies(ledger, [digest]))).size > 0) return { digest };
    const capture = { ...head, fetchedAt: new Date(head.fetchedAt), size, sha256: digest, open: () => body.open() };
    return {
      digest,
      stored: { ...(await throughOutages(log, signal, () => putLargeCapture(store, capture))), size, sha256: digest },
    };
  } finally {
    await body.discard();
  }
}

/** A body is stored as it came, unless it was changed since. Its decoded form is then freed. */
function payloadOf(body: Buffer, wire: CodedBody | undefined): Payload {
  if (wire?.content !== body) return { body, size: body.length };
  const size = body.length;
  free([body]);
  return { body: wire.bytes, size, coded: { coding: wire.coding, sha256: sha256(wire.bytes) } };
}

/** What follows from a response for its request, and what is to be stored of it. */
export async function interpret(
  backends: Backends,
  signal: AbortSignal,
  { attempt, outgoing, sentCookies, request: sent }: Prepared,
  received: Received,
): Promise<Fetched> {
  const { engine } = received;
  const { status } = received.response;
  const retried = afterErrorStatus(attempt, status, received);
  if (retried) return { outcome: attempt.outcome(retried) };

  const { headers, body } = outgoing.storable(received.response, received.response.body);
  const url = attempt.pageUrl(received.url);
  if (hasSessionFolder(received.url)) headers[BASE_URL] = received.url;
  if (attempt.claim.kind === "page" && Buffer.isBuffer(body) && attempt.exchange.method !== "HEAD") {
    const setsCookie = received.response.setCookies.length > 0;
    const opensSession = setsCookie && !sentCookies && !attempt.hop?.referrer && !attempt.exchange.method;
    const refresh = await refreshToFollow(
      { url: received.url, status, headers, body, opensSession },
      attempt.run.settings.encoding,
    );
    if (refresh) headers[REFRESHES_TO] = `${refresh.seconds} ${refresh.url}`;
    if (refresh && setsCookie) headers[SETS_COOKIE] = "true";
  }
  const circumstances = { cookies: sentCookies, environment: backends.environmentOf(attempt.run.settings.name) };
  const request = archivedRequest(sent, (text) => outgoing.conceal(text));
  const toKeep = (kept: StoredResponse) => ({
    request,
    selectedBy: selectedBy(attempt, kept.headers, circumstances),
    ...kept,
  });
  const response: StoredResponse = { url, status, headers, engine, fetchedAt: new Date().toISOString(), sha256: null };
  const earlier = status === 304 ? outgoing.revalidated : null;
  if (earlier) {
    response.status = earlier.status;
    response.headers = revalidatedHeaders(earlier.headers, headers);
    response.sha256 = earlier.sha256;
    backends.metrics.reuses.inc({ source: attempt.run.settings.name, how: "revalidated" });
    return { outcome: { response: toKeep(response), ...(await afterResponse(attempt, response, "notModified")) } };
  }
  const storable = body === null || Buffer.isBuffer(body) ? body : await outgoing.storableFile(received.response, body);
  const content = await contentOf(backends, signal, { ...response, request }, storable);
  response.sha256 = content.digest;
  if (attempt.isRobots) {
    const crawlDelayOf = (robotsTxt: Buffer) => parseRobots(robotsTxt, attempt.run.settings.userAgent).crawlDelayMs;
    return { outcome: attempt.outcome(afterRobots(attempt, response, content.body ?? null, crawlDelayOf)) };
  }
  const captures = received.attachments ? capturesOf(received) : [];
  if (captures.length > 0) response.attachments = Object.fromEntries(captures.map(([name, one]) => [name, one.sha256]));
  const outcome = { response: toKeep(response), ...(await afterResponse(attempt, response, "fetched")) };
  // A gzip header may hold a file name, in which a secret would go unseen.
  const payload = content.body && payloadOf(content.body, outgoing.hasSecrets ? undefined : received.response.coded);
  return { outcome, payload, stored: content.stored, attached: captures.map(([, capture]) => capture) };
}
