/** Plays a run's workers against a ledger, with no site, store or handler. */

import type { Ledger } from "../../libs/ledger/db/ledger.ts";
import { claimFetches } from "../../libs/ledger/frontier/claim-fetches.ts";
import { claimParses } from "../../libs/ledger/frontier/claim-parses.ts";
import { commitFetches } from "../../libs/ledger/frontier/commit-fetches.ts";
import { commitParses, commitStarts } from "../../libs/ledger/frontier/commit-parses.ts";
import { startRun } from "../../libs/ledger/runs/start-run.ts";
import { emptyResult } from "../../libs/model/results.ts";
import { digest, sha256 } from "../../libs/util/digest.ts";

const BODY = { sha256: sha256("body"), size: 4, segment: "one.warc.gz", offset: 0, length: 9 };
export const wakeNothing = () => {};

export function linkTo(url) {
  return { key: digest(url), responseKey: digest(url), kind: "page", url, priority: 0, details: "{}" };
}

export function pages(domain, count, path = "") {
  return Array.from({ length: count }, (_, number) => `http://${domain}/${path}${number}`);
}

/** A run that has discovered these URLs. */
export async function runOf(ledger: Ledger, name, urls, limits = {}) {
  const settings = { name, limits, politeness: { rate: 1, concurrency: 1, adaptive: false } };
  const run = await startRun(ledger, { file: "", parserVersion: "", settings, params: {}, mode: "crawl" });
  const [discovery] = await claimParses(ledger, run, 1, 1);
  await commitStarts(ledger, run, discovery, urls.map(linkTo));
  await commitParses(ledger, run, [{ claim: discovery, result: emptyResult() }], wakeNothing);
  return run;
}

export function answered(claim) {
  const head = { status: 200, headers: {}, engine: "http", fetchedAt: new Date().toISOString(), sha256: BODY.sha256 };
  return { claim, next: { state: "fetched" }, response: { url: claim.url, ...head } };
}

export function commitOutcomes(ledger: Ledger, outcomes, put = Promise.resolve()) {
  const batch = { bodies: new Map([[BODY.sha256, BODY]]), segment: BODY.segment, put };
  return commitFetches(ledger, outcomes, batch, wakeNothing);
}

/** Fetches all that is queued at a domain, and claims it for parsing. */
export async function fetchAll(ledger: Ledger, run, domain) {
  await commitOutcomes(ledger, (await claimFetches(ledger, [{ domain, room: 100 }])).map(answered));
  return claimParses(ledger, run, 100, 1000);
}

export function commitPage(ledger: Ledger, run, claim, urls = [], counts = {}) {
  const result = { ...emptyResult(), links: urls.map(linkTo), counts };
  return commitParses(ledger, run, [{ claim, result }], wakeNothing);
}
