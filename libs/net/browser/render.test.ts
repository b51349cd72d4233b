import { execFileSync } from "node:child_process";
import { afterAll, expect, test, vi } from "vitest";
import { Page } from "../../extract/page/page.ts";
import { BrowserLost, BrowserPool } from "./browser-pool.ts";
import { findChromium } from "./chromium.ts";
import { render } from "./render.ts";

vi.setConfig({ testTimeout: 180_000 });

const pool = new BrowserPool({ ...findChromium(process.env.CREEL_CHROMIUM), pages: 2, warn() {} });
afterAll(() => pool.close());

function show(html: string, options = {}, onLoad = () => {}) {
  return render(pool, {
    url: "http://127.0.0.1/",
    rendering: {},
    userAgent: "creel",
    cookies: [],
    maxBytes: 1e6,
    timeoutMs: 120_000,
    signal: new AbortController().signal,
    loaderFor: () => async () => {
      onLoad();
      return { status: 200, headers: { "content-type": "text/html" }, setCookies: [], body: Buffer.from(html) };
    },
    ...options,
  });
}

/** The browsers that this process has started. */
function browsers(): number[] {
  const lines = execFileSync("ps", ["-A", "-o", "ppid=,pid=,args="], { encoding: "utf8" }).split("\n");
  return lines
    .map((line) => line.trim().split(/\s+/))
    .filter(([parent, , ...words]) => Number(parent) === process.pid && words.includes("--remote-debugging-pipe"))
    .map(([, pid]) => Number(pid));
}

test("a page that hangs or is given up is closed, and its place goes to the next", async () => {
  const giveUp = new AbortController();
  const [hung, abandoned, next] = await Promise.allSettled([
    show("<script>for (;;);</script>", { timeoutMs: 2000 }),
    show("page", { signal: giveUp.signal }, () => giveUp.abort("enough")),
    show("<h1>next</h1>"),
  ]);
  expect([hung.reason?.kind, abandoned.reason]).toEqual(["timeout", "enough"]);
  expect(next.value.html).toContain("<h1>next</h1>");
  const limits = { timeoutMs: 60_000, signal: new AbortController().signal };
  expect(await pool.use(limits, {}, async (context) => context.browser().contexts().length)).toBe(1);
});

test("what a reader would come to is stored: shadow roots, shown frames, and what scrolling loads, within a bound", async () => {
  const pages = {
    "/": `<x-card><b>slotted</b></x-card><iframe src="/unit/one"></iframe><iframe src="/sync" style="width:1px"></iframe>
      <div style="height:2000px"></div><p id="lazy"></p><div style="height:2000px"></div><div id="feed"></div><hr>
      <script>
        document.querySelector("x-card").attachShadow({ mode: "open" }).innerHTML = "<h2>Card <slot></slot></h2>";
        const onSight = (element, act) => new IntersectionObserver(([one]) => one.isIntersecting && act()).observe(element);
        onSight(lazy, async () => { lazy.textContent = await (await fetch("/part")).text(); });
        onSight(document.querySelector("hr"), () => { feed.innerHTML += "<li style='height:900px'>"; });
      </script>`,
    "/unit/one": '<a href="two">On</a>',
    "/sync": '<a href="unseen">No</a>',
    "/part": "Late",
  };
  const head = { status: 200, headers: { "content-type": "text/html" }, setCookies: [] };
  const { html, url } = await show("", {
    loaderFor: () => async (asked) => ({ ...head, body: Buffer.from(pages[asked.url.pathname]) }),
  });
  const page = new Page({ ...head, url, fetchedAt: new Date(), bytes: Buffer.from(html) });
  expect([page.text("h2"), page.links(), page.text("#lazy")]).toEqual(["Card slotted", [`${url}unit/two`], "Late"]);
  expect(page.all("#feed li").length).toBeOneOf([5, 6]);
});

test("a killed browser is replaced, and closing leaves none", async () => {
  const kill = () => browsers().map((pid) => process.kill(pid, "SIGKILL"));
  await expect(show("page", {}, kill)).rejects.toBeInstanceOf(BrowserLost);
  expect((await show("again")).html).toContain("again");
  expect(browsers()).toHaveLength(1);
  await pool.close();
  expect(browsers()).toEqual([]);
});
