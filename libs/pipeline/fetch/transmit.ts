import type { Answer, Backoff } from "../../backends/rate-limits/buckets.ts";
import type { Ledger } from "../../ledger/db/ledger.ts";
import { recordBrokenPage, recordRefusal } from "../../ledger/domains/domains.ts";
import { markBrokenPages } from "../../ledger/domains/sites.ts";
import type { FetchClaim } from "../../ledger/frontier/claim-fetches.ts";
import type { Attachments } from "../../model/rendering.ts";
import { blockSign } from "../../net/block-signs/block-signs.ts";
import type { Engine, EngineRequest, EngineResponse } from "../../net/engine.ts";
import { retryAfterMs } from "../../net/retry-after.ts";
import { answerKind, isPagesOwnFault, type Reception } from "../../policy/fetch/refusals.ts";
import type { Backends } from "../backends.ts";
import { throughOutages } from "../outages.ts";
import type { Attempt } from "./attempt.ts";
import type { RunCookies } from "./cookie-jar.ts";
import type { Outgoing } from "./outgoing.ts";
import type { Permit } from "./rate-limiter.ts";

/** The permit or the lease ran out while connecting, or an operator halted the request. Nothing was sent. */
export class StalePermit extends Error {}

export interface Prepared {
  attempt: Attempt;
  outgoing: Outgoing;
  engine: Engine;
  request: Omit<EngineRequest, "signal" | "onSend" | "onHead">;
  /** Those of the run that go with it. */
  sentCookies: string;
  cookies(): Promise<RunCookies>;
}

/** A response, and what it means for its domain. */
export interface Received extends Reception {
  url: string;
  engine: string;
  response: EngineResponse;
  answer: Answer;
  backoff: Backoff | null;
  attachments?: Attachments<Buffer>;
}

export function answerOf(response: EngineResponse, sentAt: number, isChallenge: boolean): Answer {
  const kind = answerKind(response, isChallenge);
  const timing = { sentAgoMs: performance.now() - sentAt, latencyMs: response.latencyMs };
  if (kind !== "refused") return { kind, ...timing };
  return { kind, ...timing, retryAfterMs: retryAfterMs(response.headers, Date.now()) };
}

export function countResponse({ metrics }: Backends, { run }: Attempt, response: EngineResponse, sentAt: number): void {
  const source = run.settings.name;
  const { status } = response;
  metrics.responses.inc({ source, status: status === 429 ? "429" : `${Math.floor(status / 100)}xx` });
  metrics.bytes.inc({ source }, response.wireBytes);
  metrics.fetchSeconds.observe({ source }, (performance.now() - sentAt) / 1000);
}

/** A site has broken pages until one that it refused is answered after all, which is how a rate limit behaves. */
async function learnOfPage(ledger: Ledger, { run, origin, site }: FetchClaim, isBroken: boolean): Promise<void> {
  if (site.hasBrokenPages !== isBroken) await markBrokenPages(ledger, run, origin, isBroken);
  site.hasBrokenPages = isBroken;
  if (isBroken) await recordBrokenPage(ledger, site.domain);
}

/** Spends a permit on one exchange, and tells the domain's bucket how it went. */
export async function transmit(
  backends: Backends,
  { attempt, outgoing, engine, request }: Omit<Prepared, "cookies">,
  permit: Permit,
  isHeld: () => boolean,
  signal: AbortSignal,
): Promise<Received> {
  const { ledger, log } = backends;
  let sentAt: number | undefined;
  let response: EngineResponse;
  try {
    response = await engine.fetch({
      signal,
      brokeBefore: attempt.claim.brokeBefore,
      onHead: (head) => outgoing.planBody(head),
      onSend() {
        if (!permit.isValid() || !isHeld()) throw new StalePermit();
        sentAt = performance.now();
        permit.sent();
      },
      ...request,
    });
  } catch (error) {
    await permit.leave(
      sentAt === undefined ? { kind: "unused" } : { kind: "silent", sentAgoMs: performance.now() - sentAt },
    );
    throw error;
  }
  const { status, headers, body } = response;
  const isChallenge =
    status >= 400 && !attempt.isRobots && Buffer.isBuffer(body) && blockSign({ status, headers, body }) !== null;
  const answer = answerOf(response, sentAt ?? performance.now(), isChallenge);
  const { claim } = attempt;
  const { site } = claim;
  const isBrokenPage = isPagesOwnFault(attempt, status, isChallenge);
  let backoff = await permit.leave(isBrokenPage && answer.kind === "refused" ? { ...answer, kind: "error" } : answer);
  countResponse(backends, attempt, response, sentAt ?? 0);
  // The rest of the batch shares these facts.
  if (answer.kind === "refused") site.refusedInARow += 1;
  if (answer.kind === "healthy") site.refusedInARow = 0;
  if (isBrokenPage || (answer.kind === "healthy" && claim.wasRefused)) {
    await throughOutages(log, signal, () => learnOfPage(ledger, claim, isBrokenPage));
  } else if (answer.kind === "refused") {
    const learned = backoff ?? { ...site.backoff, pausedForMs: answer.retryAfterMs ?? 1000 };
    await throughOutages(log, signal, () => recordRefusal(ledger, site.domain, learned));
    backoff = learned;
  }
  return { url: attempt.url.href, engine: engine.name, response, answer, backoff, isChallenge, isBrokenPage };
}
