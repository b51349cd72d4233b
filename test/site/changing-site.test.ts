import { expect, test } from "vitest";
import { DEFAULT_BOUNDS } from "../../libs/model/freshness.ts";
import { changingSite, crawlAdaptively, crawlUniformly, requestsOf, shareFound } from "./changing-site.ts";

test("on a site of busy and quiet pages, adaptive refreshing finds far more than a uniform recrawl with as many requests", () => {
  const site = changingSite("unit", 200, 60, [
    [0.15, 0.5, 5],
    [0.85, 100, 1000],
  ]);
  const visits = crawlAdaptively(site, 60, DEFAULT_BOUNDS);
  expect(requestsOf(visits)).toBeLessThan(0.3 * 200 * 60);
  expect(shareFound(site, visits, 60, 2)).toBeGreaterThan(0.95);
  expect(shareFound(site, crawlUniformly(site, 60, requestsOf(visits)), 60, 2)).toBeLessThan(0.65);
});
