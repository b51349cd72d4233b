/** What must hold of a crawl, whatever struck it. */
import { isDeepStrictEqual } from "node:util";
import type { Report } from "../../libs/ledger/reports/report.ts";
import type { Product } from "../site/catalogue.ts";
import { busiestWindow, type LoggedRequest } from "../site/request-log.ts";
import { productPath } from "../site/shop-pages.ts";
import { PRODUCTS_PER_PAGE } from "../site/shop-routes.ts";
import { POLITENESS } from "./source.ts";

/** A fault that may have taken fetched pages with it. */
export interface Loss {
  /** How many requests the site's log had by then. */
  logLength: number;
  /** How many of them the ledger had not been seen to hold. */
  inFlight: number;
}

export interface Evidence {
  products: Pick<Product, "sku" | "name" | "price">[];
  /** By SKU, what the failure of each poisonous page must say. */
  poisoned: Map<string, RegExp>;
  losses: Loss[];
  /** Each fault, and how many requests the site's log had as it began. */
  strikes: { name: string; logLength: number }[];
  log: Pick<LoggedRequest, "path" | "arrivedAtMs">[];
  report: Pick<Report, "state" | "requests"> & { network: { retries: number }; records: { added: number } };
  records: { id: string; data: unknown }[];
  failures: { url: string; reason: string }[];
}

function* recordProblems({ products, poisoned, records }: Evidence): Iterable<string> {
  const wanted = new Map(products.map(({ sku, name, price }) => [sku, { sku, name, price }]));
  for (const sku of poisoned.keys()) wanted.delete(sku);
  for (const { id, data } of records) {
    if (!wanted.has(id)) yield `Record ${id} is doubled, or is not the shop's`;
    else if (!isDeepStrictEqual(data, wanted.get(id))) yield `Record ${id} is wrong: ${JSON.stringify(data)}`;
    wanted.delete(id);
  }
  for (const sku of wanted.keys()) yield `Record ${sku} is lost`;
}

function* reportProblems({ products, poisoned, report }: Evidence): Iterable<string> {
  const discovered = products.length + Math.ceil(products.length / PRODUCTS_PER_PAGE);
  const failed = poisoned.size;
  const requests = { discovered, done: discovered - failed, skipped: 0, failed, open: 0 };
  if (report.state !== "complete") yield `The run is ${report.state}`;
  if (!isDeepStrictEqual(report.requests, requests))
    yield `The report counts ${JSON.stringify(report.requests)}, not ${JSON.stringify(requests)}`;
  if (report.records.added !== products.length - failed) yield `The report counts ${report.records.added} records`;
  if (report.network.retries > 0) yield `${report.network.retries} retries were used, and the site made no mistake`;
}

function* failureProblems({ poisoned, failures }: Evidence): Iterable<string> {
  const wanted = new Map(Array.from(poisoned, ([sku, reason]) => [productPath(sku), reason]));
  for (const { url, reason } of failures) {
    const { pathname } = new URL(url);
    if (!wanted.get(pathname)?.test(reason)) yield `${pathname} should not have failed with: ${reason}`;
    wanted.delete(pathname);
  }
  for (const path of wanted.keys()) yield `${path} is not listed as failed`;
}

/** Each repeated request must be paid for by a loss that came between it and the one that it repeats. */
function* repeatProblems({ log, losses, strikes }: Evidence): Iterable<string> {
  const placeOf = (index: number): string => {
    const { name = "the start", logLength = 0 } = strikes.findLast((strike) => strike.logLength <= index) ?? {};
    return `as request ${index - logLength + 1} after "${name}"`;
  };
  const unspent = losses.map((loss) => ({ ...loss }));
  const lastIndexOf = new Map<string, number>();
  for (const [index, { path }] of log.entries()) {
    const earlier = lastIndexOf.get(path);
    lastIndexOf.set(path, index);
    if (earlier === undefined) continue;
    // Requests that were on their way reach the log after the blow.
    const loss = unspent.find(
      ({ logLength, inFlight }) => inFlight > 0 && earlier < logLength + POLITENESS.concurrency && logLength <= index,
    );
    if (loss) loss.inFlight -= 1;
    else yield `${path} was fetched again ${placeOf(index)}, and had not been in flight ${placeOf(earlier)}`;
  }
}

function* rateProblems({ log }: Evidence): Iterable<string> {
  // A site that is kept from the processor logs its open requests late, and so close to the next ones.
  const { excess, requests, seconds } = busiestWindow(log, POLITENESS.rate);
  if (excess > POLITENESS.concurrency) yield `The site got ${requests} requests in ${seconds.toFixed(3)} s`;
}

export function problemsIn(evidence: Evidence): string[] {
  const checks = [recordProblems, reportProblems, failureProblems, repeatProblems, rateProblems];
  return checks.flatMap((check) => [...check(evidence)]);
}
