import { expect, test } from "vitest";
import { failed, skipped } from "../../model/request.ts";
import { withOnError } from "./on-error.ts";

const HANDLED = { handler: "parse", onError: "broken" };

test.each([
  ["page", HANDLED, skipped("robots", "why"), "fetched"],
  ["download", HANDLED, failed("too-large", "why"), "fetched"],
  ["page", { handler: "parse" }, failed("timeout", "why"), "failed"],
  ["sitemap", HANDLED, failed("timeout", "why"), "failed"],
  ["page", HANDLED, skipped("maxPages", "why"), "skipped"],
  ["page", HANDLED, failed("secret", "why"), "failed"],
  ["page", HANDLED, failed("missing", "why"), "failed"],
  ["page", HANDLED, { state: "waiting", cause: "timeout", reason: "why" }, "waiting"],
])("a %s with %j that meets %j is %s", (kind, details, next, state) => {
  expect(withOnError(kind, details, next)).toEqual({ ...next, state });
});
