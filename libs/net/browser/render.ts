import type { BrowserContext, Cookie } from "playwright-core";
import type { Rendering } from "../../model/rendering.ts";
import { CreelError, messageOf } from "../../util/errors.ts";
import { tooLarge } from "../content-coding.ts";
import { FetchFault } from "../engine.ts";
import type { BrowserPool } from "./browser-pool.ts";
import { type Loader, PageNetwork } from "./page-network.ts";
import { Tab } from "./tab.ts";

const VIEWPORT = { width: 1280, height: 720 };
const MAX_SCREENSHOT_HEIGHT = 16_384;
/** How long a page that never comes to rest is waited for: less where a selector says when it is ready. */
const PATIENCE_MS = { blind: 10_000, guided: 1000 };
/** How long a page that shows nothing gets for a timer of its own. */
const BLANK_MS = 3000;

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
  reveal(value: string, pageUrl: string): string;
}

export interface Rendered {
  url: string;
  html: string;
  screenshot: Buffer | undefined;
  cookiesBefore: BrowserCookie[];
  cookies: BrowserCookie[];
  /** Of the origin where it ended. */
  storage: string;
}

const SHOWS_TEXT = "Boolean(document.body?.innerText.trim())";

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
  const html =
    await tab.evaluate<string>(`((document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "")
    + (document.documentElement?.outerHTML ?? "")).slice(0, ${maxBytes + 1})`);
  if (Buffer.byteLength(html) > maxBytes) throw tooLarge(maxBytes);
  return html;
}

function takeScreenshot({ page, secretFields }: Tab, fullPage: boolean): Promise<Buffer> {
  const clip = { x: 0, y: 0, width: VIEWPORT.width, height: MAX_SCREENSHOT_HEIGHT };
  return page.screenshot({ fullPage, clip, mask: secretFields, animations: "disabled" });
}

async function drive(tab: Tab, job: RenderJob): Promise<void> {
  const { waitFor, actions = [] } = job.rendering;
  const steps = waitFor ? [...actions, { waitFor }] : actions;
  const patienceMs = waitFor && actions.every((step) => !("scroll" in step)) ? PATIENCE_MS.guided : PATIENCE_MS.blind;
  await tab.page.goto(job.url, { waitUntil: "commit" });
  await tab.settle(patienceMs);
  for (const step of steps) await tab.perform(step, patienceMs, job.reveal);
  if (steps.length === 0) {
    if (await tab.evaluate(SHOWS_TEXT)) return;
    await tab.page.waitForFunction(SHOWS_TEXT, null, { timeout: BLANK_MS }).catch(() => {});
  }
  await tab.settle(patienceMs);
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
  const tab = new Tab(page, await PageNetwork.attach(page, job.loaderFor(signal), onFault), signal);
  await drive(tab, job);

  const { screenshot } = job.rendering;
  return {
    html: await readHtml(tab, job.maxBytes),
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
