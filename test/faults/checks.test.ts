import { expect, test } from "vitest";
import { type Evidence, problemsIn } from "./checks.ts";

/** Five products, of which the last is poisonous, and the first was in flight at a kill. */
function soundCrawl(): Evidence {
  const products = [1, 2, 3, 4, 5].map((number) => ({ sku: `A-${number}`, name: "Kettle", price: number }));
  const paths = ["/catalog", ...[1, 2, 3, 4, 5, 1].map((number) => `/products/A-${number}`)];
  return {
    products,
    poisoned: new Map([["A-5", /no such luck/]]),
    losses: [{ logLength: 2, inFlight: 1 }],
    strikes: [{ name: "kill -9", logLength: 2 }],
    log: paths.map((path, index) => ({ path, arrivedAtMs: index * 125 })),
    report: {
      state: "complete",
      requests: { discovered: 6, done: 5, skipped: 0, failed: 1, open: 0 },
      network: { retries: 0 },
      records: { added: 4 },
    },
    records: products.slice(0, 4).map((data) => ({ id: data.sku, data })),
    failures: [{ url: "http://127.0.0.1/products/A-5", reason: "no such luck" }],
  };
}

test("a sound crawl passes", () => {
  expect(problemsIn(soundCrawl())).toEqual([]);
});

test.each<[string, (crawl: Evidence) => unknown]>([
  ["A-4 is lost", ({ records }) => records.pop()],
  ["A-1 is doubled", ({ records }) => records.push(...records.slice(0, 1))],
  ["A-1 is wrong", ({ records }) => records.splice(0, 1, { id: "A-1", data: {} })],
  ["run is incomplete", ({ report }) => Object.assign(report, { state: "incomplete" })],
  ['"done":6', ({ report }) => report.requests.done++],
  ["counts 5 records", ({ report }) => report.records.added++],
  ["1 retries were used", ({ report }) => report.network.retries++],
  ["A-5 is not listed", ({ failures }) => failures.pop()],
  ["A-2 should not have failed", ({ failures }) => failures.push({ url: "http://127.0.0.1/products/A-2", reason: "" })],
  ["A-1 was fetched again", ({ losses }) => losses.pop()],
  ["A-1 was fetched again", ({ losses }) => losses.splice(0, 1, { logLength: 7, inFlight: 9 })],
  ["A-2 was fetched again", ({ log }) => log.push({ path: "/products/A-2", arrivedAtMs: 9000 })],
  ["got 7 requests", ({ log }) => log.map((request, index) => Object.assign(request, { arrivedAtMs: index * 60 }))],
])("the checks notice: %s", (problem, spoil) => {
  const crawl = soundCrawl();
  spoil(crawl);
  expect(problemsIn(crawl)).toEqual([expect.stringContaining(problem)]);
});
