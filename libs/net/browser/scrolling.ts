import { setTimeout as sleep } from "node:timers/promises";
import { EVERYWHERE } from "./snapshot.ts";
import type { Tab } from "./tab.ts";

/** Screens that one sweep passes, besides those that each load adds. */
const MAX_STEPS = 200;
const STEPS_A_LOAD = 20;
/** A feed never ends, so only this much of it is loaded unasked. */
const UNASKED_LOADS = 5;
/** How long a feed gets at its end to load more on a timer. */
const LINGER_MS = 1500;
const LINGER_POLL_MS = 250;
const RESTLESS_MS = 1000;

/** The window, and the largest panes and frames that scroll on their own. */
const SCROLLERS = `${EVERYWHERE}
  const scrolls = (element) => {
    if (element.clientHeight < 100 || element.scrollHeight <= element.clientHeight + 1) return false;
    if (element === element.ownerDocument.scrollingElement) return true;
    return !/^(pre|code|textarea|select)$/.test(element.localName) && /auto|scroll/.test(getComputedStyle(element).overflowY);
  };
  const area = (element) => element.clientWidth * element.clientHeight;
  const scrollers = everywhere().filter(scrolls).sort((a, b) => area(b) - area(a)).slice(0, 5);`;

/** Moves the first of them that is not at its end by a screen, and gives observers two frames to notice. */
const STEP = `(async () => {
  ${SCROLLERS}
  const size = scrollers.reduce((sum, one) => sum + one.scrollHeight, 0);
  const left = (one) => one.scrollHeight - one.clientHeight - one.scrollTop;
  const moved = scrollers.find((one) => {
    const from = one.scrollTop;
    if (left(one) > 1) one.scrollTo({ top: from + Math.min(one.clientHeight, innerHeight) * 0.9, behavior: "instant" });
    return one.scrollTop > from;
  });
  const isNearEnd = !moved || left(moved) < moved.clientHeight;
  if (moved && moved !== document.scrollingElement) {
    const { defaultView, scrollingElement } = moved.ownerDocument;
    (moved === scrollingElement ? defaultView.frameElement : moved).scrollIntoView({ block: "nearest", behavior: "instant" });
  }
  if (moved) await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const isBusy = !moved && /\\bloading\\b/i.test(document.body?.innerText?.slice(-500) ?? "");
  return { size, hasMoved: Boolean(moved), isNearEnd, isBusy, path: location.pathname };
})()`;

const MAY_LOAD_MORE = `Boolean(document.querySelector("script, iframe, [onscroll]"))`;

/** A list that keeps only its visible rows has its first ones again, and the page the address that it came with. */
const backToTop = (url: string): string => `(() => {
  ${SCROLLERS}
  for (const one of scrollers) one.scrollTo({ top: 0, behavior: "instant" });
  const url = ${JSON.stringify(url)};
  if (location.href !== url) try { history.replaceState(history.state, "", url); } catch {}
  return new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done())));
})()`;

interface Step {
  /** Before it moved. */
  size: number;
  hasMoved: boolean;
  isNearEnd: boolean;
  /** It says at its end that it is loading. */
  isBusy: boolean;
  path: string;
}

/**
 * Goes down a screen at a time, as a reader does, until nothing moves or the page has grown at its end `loads` times.
 * Unasked, it goes on `onlyAt` the page's own path. Gives whether anything moved.
 */
export async function scrollDown(tab: Tab, loads: number, patienceMs: number, onlyAt?: string): Promise<boolean> {
  let last: Step | undefined;
  let isSettled = true;
  let loaded = 0;
  let hasMoved = false;
  let movedAt = 0;
  for (let steps = 0; steps < MAX_STEPS + STEPS_A_LOAD * loaded; steps++) {
    const activity = tab.activity;
    const step = await tab.evaluate<Step>(STEP);
    hasMoved ||= step.hasMoved;
    if (step.hasMoved) movedAt = performance.now();
    if (last?.isNearEnd && step.size > last.size) loaded += 1;
    if (loaded >= loads || (onlyAt && step.path !== onlyAt)) break;
    if (!step.hasMoved && isSettled) {
      const isFeed = !onlyAt || loaded > 0 || step.isBusy;
      if (!hasMoved || !isFeed || performance.now() - movedAt > LINGER_MS) break;
      await sleep(LINGER_POLL_MS, undefined, { signal: tab.signal });
    }
    // A page that never rests would use up its patience at every screen.
    isSettled = !step.hasMoved || (tab.activity !== activity && !tab.isRestless);
    if (isSettled) await tab.settle(onlyAt && tab.isRestless ? RESTLESS_MS : patienceMs);
    last = step;
  }
  if (!isSettled) await tab.settle(patienceMs);
  return hasMoved;
}

/** Lets a page load what it puts off until a reader comes to it. It stops where the next article takes over the address. */
export async function revealLazyContent(tab: Tab, patienceMs: number): Promise<void> {
  if (!(await tab.evaluate(MAY_LOAD_MORE))) return;
  const url = tab.page.url();
  if (await scrollDown(tab, UNASKED_LOADS, patienceMs, new URL(url).pathname)) await tab.evaluate(backToTop(url));
}
