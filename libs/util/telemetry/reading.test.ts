import { Registry } from "prom-client";
import { afterEach, expect, it, vi } from "vitest";
import { Log } from "./log.ts";
import { Reading } from "./reading.ts";

function scraperOf(read) {
  const registry = new Registry();
  new Reading(registry, new Log({ info() {}, warn() {}, error() {} }), read)
    .gauge("one", "One", ["of"], (values) => values.map((value) => [{ of: "all" }, value]))
    .gauge("other", "Other", ["of"], (values) => [[{ of: "all" }, values.length]]);
  return async () => (await registry.metrics()).match(/^creel.*/gm) ?? [];
}

afterEach(() => vi.useRealTimers());

it("reads once a scrape for all its gauges, and forgets what it can no longer read", async () => {
  const read = vi.fn().mockResolvedValueOnce([3, 4]).mockRejectedValueOnce(new Error("down"));
  const scrape = scraperOf(read);
  expect(await scrape()).toEqual(['creel_one{of="all"} 7', 'creel_other{of="all"} 2']);
  expect(await scrape()).toEqual([]);
  expect(read).toHaveBeenCalledTimes(2);
});

it("goes on without a read that hangs, and starts no other until it is over", async () => {
  vi.useFakeTimers();
  let answer: (values: number[]) => void;
  const hanging = new Promise((resolve) => {
    answer = resolve;
  });
  const read = vi.fn().mockReturnValueOnce(hanging).mockResolvedValue([5]);
  const scrape = scraperOf(read);
  const first = scrape();
  await vi.advanceTimersToNextTimerAsync();
  expect([await first, await scrape()]).toEqual([[], []]);
  expect(read).toHaveBeenCalledTimes(1);
  answer([1]);
  await vi.runAllTimersAsync();
  expect(await scrape()).toContain('creel_one{of="all"} 5');
});
