import { expect, test } from "vitest";
import { whyWaiting } from "./waiting.ts";

const RUN = { source: "shop", state: "running", attended: true, parserVersion: "abc", pauseReason: null };
const AT_WORK = {
  lacksCode: false,
  unparsedForMs: null,
  isParsing: false,
  isFetching: true,
  needsBrowser: false,
  nextRetryAt: null,
  halted: [],
  queued: { domain: "x.test", intervalMs: 1000 },
};
const IDLE = { isFetching: false, queued: null };

test.each([
  [{}, {}, []],
  [{ unparsedForMs: 100 }, {}, []],
  [{ unparsedForMs: 9000 }, {}, ["all are busy"]],
  [{ unparsedForMs: 100 }, { parse: 0 }, ["a parser, since none"]],
  [{ unparsedForMs: 100, lacksCode: true }, {}, ["version abc of shop"]],
  [{ unparsedForMs: 100, lacksCode: true, isParsing: true }, {}, []],
  [{ ...IDLE, lacksCode: true }, {}, ["version abc of shop"]],
  [{}, { fetch: 0 }, ["a fetcher, since none"]],
  [{ needsBrowser: true }, { browser: 0 }, ["with a browser"]],
  [{ halted: [{ domain: "x.test", isHeld: false }], unparsedForMs: 1 }, { parse: 0 }, ["a parser", "429"]],
  [{ queued: { domain: "x.test", intervalMs: 10_000 } }, {}, ["one request in 10 s"]],
  [{ nextRetryAt: "2030-01-01T00:00:00.000Z" }, {}, []],
  [{ ...IDLE, nextRetryAt: "2030-01-01T00:00:00.000Z" }, {}, ["the next try"]],
])("%j with workers %j waits for %j", (holdups, workers, details) => {
  const health = { outages: [], workers: { fetch: 1, browser: 1, parse: 1, ...workers } };
  expect(whyWaiting(RUN, { ...AT_WORK, ...holdups }, health).map(({ detail }) => detail)).toEqual(
    details.map((part) => expect.stringContaining(part)),
  );
});
