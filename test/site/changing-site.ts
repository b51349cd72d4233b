/** A site whose pages change at random, each at a rate of its own, and crawls of it in simulated time. */
import type { IntervalBounds } from "../../libs/model/freshness.ts";
import { chooseAmong, refreshStep } from "../../libs/policy/refresh/decide.ts";
import { learn, type PageHistory } from "../../libs/policy/refresh/learn.ts";
import { digest } from "../../libs/util/digest.ts";
import { seededFraction } from "./seeded.ts";

const DAY_MS = 86_400_000;

/** Shares of the pages, each with the range of its mean days between changes. Within a range, they are even in the logarithm. */
export type Mix = [share: number, fromDays: number, toDays: number][];

export interface ChangingPage {
  key: string;
  /** In days. */
  changes: number[];
}

export function changingSite(seed: string, size: number, days: number, mix: Mix): ChangingPage[] {
  return mix.flatMap(([share, from, to], group) =>
    Array.from({ length: Math.round(share * size) }, (_, index) => {
      const key = digest(seed, `${group} ${index}`);
      const meanDays = from * (to / from) ** seededFraction(key);
      const changes: number[] = [];
      const wait = (): number => -meanDays * Math.log(1 - seededFraction(key, changes.length));
      for (let at = wait(); at < days; at += wait()) changes.push(at);
      return { key, changes };
    }),
  );
}

/** For each page, the days on which it was asked for. Day 0 is the first crawl. */
export type Visits = number[][];

/** One run a day, by the decisions that the fetcher, the run's end and the release make. */
export function crawlAdaptively(
  site: ChangingPage[],
  days: number,
  refresh: IntervalBounds,
  budget = Infinity,
): Visits {
  const pages = site.map((page) => ({ ...page, visits: [] as number[], known: null as PageHistory | null }));
  for (let day = 0; day <= days; day++) {
    const now = day * DAY_MS;
    let room = day === 0 ? Infinity : budget;
    const ask = (page: (typeof pages)[number]): void => {
      const content = String(page.changes.filter((at) => at <= day).length);
      page.known = learn(page.known, { key: page.key, confirmedAt: now, listedAt: null, content }).page;
      page.visits.push(day);
      room -= 1;
    };
    let deferred = pages.flatMap((page) => {
      const seen = page.known ? { ...page.known, isStoredCurrent: true, choice: null } : undefined;
      const step = refreshStep({ refresh }, seen, { now, isCapped: budget !== Infinity });
      if (step === "ask") ask(page);
      return seen && step === "defer" ? { ...seen, datedBy: null, page } : [];
    });
    while (deferred.length > 0 && room > 0) {
      const chosen = new Set(chooseAmong(deferred, { run: day, now, room, trust: new Map() }).ask);
      for (const { page } of chosen) ask(page);
      deferred = deferred.filter((page) => !chosen.has(page));
    }
  }
  return pages.map(({ visits }) => visits);
}

/** After the same first crawl, the pages take turns, with `requests` in all. */
export function crawlUniformly(site: ChangingPage[], days: number, requests: number): Visits {
  const visits = site.map(() => [0]);
  for (let turn = 0; turn < requests; turn++)
    visits[turn % site.length]?.push(1 + Math.floor((turn * days) / requests));
  return visits;
}

/** Those after the first crawl. */
export function requestsOf(visits: Visits): number {
  return visits.reduce((sum, days) => sum + days.length - 1, 0);
}

/** Of the changes that had the whole time, the share that a request followed within it. */
export function shareFound(site: ChangingPage[], visits: Visits, days: number, withinDays: number): number {
  const found = site.flatMap(({ changes }, index) =>
    changes
      .filter((at) => at + withinDays <= days)
      .map((at) => visits[index]?.some((day) => day >= at && day <= at + withinDays)),
  );
  return found.filter(Boolean).length / found.length;
}
