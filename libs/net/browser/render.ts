import type { BrowserContext, Cookie } from "playwright-core";
import type { Rendering } from "../../model/rendering.ts";
import { CreelError, messageOf } from "../../util/errors.ts";
import { tooLarge } from "../content-coding.ts";
import { FetchFault } from "../engine.ts";
import { Actor } from "./actions.ts";
import type { BrowserPool } from "./browser-pool.ts";
import { type Loader, PageNetwork } from "./page-network.ts";
import { revealLazyContent } from "./scrolling.ts";
import { SHOWN_TEXT, SNAPSHOT } from "./snapshot.ts";
import { isLostToNavigation, Tab } from "./tab.ts";

const VIEWPORT = { width: 1280, height: 720 };
const MAX_SCREENSHOT_HEIGHT = 16_384;
/** How long a page that never comes to rest is waited for: less where a selector says when it is ready. */
const PATIENCE_MS = { blind: 10_000, guided: 1000 };
/** How long a page that shows nothing gets for a timer of its own. */
const BLANK_MS = 3000;
/** How long a page may wait for calls that the rate holds back, and no longer than half its time limit. */
const HELD_BACK_MS = 60_000;
const HAS_MORE_THAN_TEXT = 'Boolean(document.querySelector("a[href], img[src], canvas, video, input"))';
const NOTHING_YET = /^(?:.{0,30}\b(?:loading|please wait)\b.{0,30})?$/i;

export type BrowserCookie = Omit<Cookie, "sameSite"> & Partial<Pick<Cookie, "sameSite">>;

export interface RenderJob {
  url: string;
  rendering: Rendering;
  userAgent: string;
  cookies: BrowserCookie[];
  /** The local storage of the URL's origin, as JSON. */
  storage: string | undefined;
  maxBytes: number;
  timeoutMs: number;
  signal: AbortSignal;
  /** The signal is aborted once the page is closed. */
  loaderFor(signal: AbortSignal): Loader;
  /** Whether the loader keeps a request waiting that the page needs. */
  isHeldBack?(): boolean;
  reveal(value: string, pageUrl: string): string;
}

export interface Rendered {
  url: string;
  html: string;
  /** It shows nothing, or only that it is loading. */
  isBlank: boolean;
  /** What its `evaluate` actions gave, as a JSON list. */
  evaluated: string | undefined;
  screenshot: Buffer | undefined;
  cookiesBefore: BrowserCookie[];
  cookies: BrowserCookie[];
  /** Of the origin where it ended. */
  storage: string;
}

const READ_STORAGE = `(() => {
  try { return JSON.stringify(Object.entries(localStorage).sort()); } catch { return "[]"; }
})()`;

/** It could send nothing, but merely starting it has Chromium test its routes to public addresses. */
const REMOVE_WEBRTC = "delete globalThis.RTCPeerConnection; delete globalThis.webkitRTCPeerConnection;";

function restoreStorage(origin: string, storage: string): string {
  return `if (location.origin === ${JSON.stringify(origin)} && localStorage.length === 0)
    for (const [key, value] of JSON.parse(${JSON.stringify(storage)})) localStorage.setItem(key, value);`;
}

async function readHtml(tab: Tab, maxBytes: number): Promise<string> {
  // Frameworks copy what is typed into the attribute.
  for (const field of tab.secretFields) {
    await field.evaluateAll((found) => found.map((element) => element.removeAttribute("value")));
  }
  const html = await tab.evaluate<string>(`${SNAPSHOT}.slice(0, ${maxBytes + 1})`);
  if (Buffer.byteLength(html) > maxBytes) throw tooLarge(maxBytes);
  return html;
}

function takeScreenshot({ page, secretFields }: Tab, fullPage: boolean): Promise<Buffer> {
  const clip = { x: 0, y: 0, width: VIEWPORT.width, height: MAX_SCREENSHOT_HEIGHT };
  return page.screenshot({ fullPage, clip, mask: secretFields, animations: "disabled" });
}

/** Gives what each `evaluate` gave. */
async function drive(tab: Tab, job: RenderJob): Promise<string[]> {
  const { waitFor, actions = [] } = job.rendering;
  const isOpenEnded = actions.some((step) => "scroll" in step || "clickWhile" in step);
  const patienceMs = waitFor && !isOpenEnded ? PATIENCE_MS.guided : PATIENCE_MS.blind;
  await tab.page.goto(job.url, { waitUntil: "commit" });
  await tab.settle(patienceMs);
  const actor = new Actor(tab, { ...job, patienceMs });
  const reveal = () =>
    revealLazyContent(tab, PATIENCE_MS.blind).catch(async (error) => {
      if (!isLostToNavigation(error)) throw error;
      await tab.settle(patienceMs);
    });
  if (actions.length === 0 && !waitFor && !(await tab.evaluate(SHOWN_TEXT))) {
    await tab.page.waitForFunction(SHOWN_TEXT, null, { timeout: BLANK_MS, polling: 100 }).catch(() => {});
    await tab.settle(patienceMs);
  }
  if (actions.length === 0) await reveal();
  for (const action of actions) await actor.perform(action);
  if (waitFor) await actor.perform({ waitFor });
  if (waitFor || actions.length > 0) await tab.settle(patienceMs);
  return actor.results;
}

async function visit(
  context: BrowserContext,
  job: RenderJob,
  signal: AbortSignal,
  onFault: (error: unknown) => void,
): Promise<Rendered> {
  // One by one, since the browser refuses some that a server may set.
  await Promise.allSettled(job.cookies.map((cookie) => context.addCookies([cookie])));
  const cookiesBefore = await context.cookies();
  await context.addInitScript(REMOVE_WEBRTC);
  if (job.storage) await context.addInitScript(restoreStorage(new URL(job.url).origin, job.storage));
  const page = await context.newPage();
  page.on("popup", (popup) => void popup.close().catch(() => {}));
  page.on("crash", () => onFault(new FetchFault("render", "The page crashed its tab")));
  const network = await PageNetwork.attach(page, job.loaderFor(signal), onFault);
  const isHeldBack = (): boolean => job.isHeldBack?.() ?? false;
  const tab = new Tab(page, network, signal, isHeldBack, Math.min(HELD_BACK_MS, job.timeoutMs / 2));
  const results = await drive(tab, job);

  const { screenshot } = job.rendering;
  return {
    html: await readHtml(tab, job.maxBytes),
    isBlank: NOTHING_YET.test(await tab.evaluate(SHOWN_TEXT)) && !(await tab.evaluate(HAS_MORE_THAN_TEXT)),
    evaluated: results.length > 0 ? `[${results}]` : undefined,
    url: page.url(),
    screenshot: screenshot && (await takeScreenshot(tab, screenshot === "full")),
    cookiesBefore,
    cookies: await context.cookies(),
    storage: await tab.evaluate(READ_STORAGE),
  };
}

/** Rejects with a FetchFault, with the signal's reason, or with what the job's own functions threw. */
export function render(pool: BrowserPool, job: RenderJob): Promise<Rendered> {
  const { userAgent } = job;
  const settings = { userAgent, viewport: VIEWPORT, acceptDownloads: false, serviceWorkers: "block" } as const;
  return pool.use(
    job,
    settings,
    (context, signal) =>
      new Promise((resolve, reject) => {
        visit(context, job, signal, reject).then(resolve, (error) => {
          const isOurs = error instanceof FetchFault || error instanceof CreelError;
          reject(
            isOurs ? error : new FetchFault("render", `The browser failed: ${messageOf(error).split("\n", 1)[0]}`),
          );
        });
      }),
  );
}
