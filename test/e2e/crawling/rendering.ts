import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, test } from "vitest";
import { monotonicMs } from "../../site/request-log.ts";
import { CLI } from "../../support/creel.ts";
import { onOneSide } from "../../support/side.ts";
import { pathsOf } from "../../support/sites.ts";
import { EVERY_PAGE, FAST } from "../../support/sources.ts";
import { until } from "../../support/until.ts";

const SLOW = { timeout: 240_000 };
const SHUT = "User-agent: *\nDisallow: /shut";
const script = (body: string) => ({ headers: { "content-type": "text/javascript" }, body });
const HANDLERS = 'handlers: { parse(page, { emit }) { emit("page", { url: page.url, h1: page.text("h1") }); } }';

onOneSide("on a fleet", "rendering", (side) => {
  test("a page's calls obey robots.txt and pauses, are charged for, and are reported", SLOW, async () => {
    const { creel, sites } = side;
    const cdn = await sites.of({ "/robots.txt": SHUT, "*": script("") });
    const site = await sites.of({
      "/robots.txt": SHUT,
      "/busy": `<h1></h1><script src="${cdn.url}/shut.js"></script><script src="${cdn.url}/lib.js"></script><script>
          Promise.all(Array.from({ length: 40 }, (_, n) => fetch("/api?" + n)))
            .then((all) => { document.querySelector("h1").textContent = all.length; })</script>`,
      "/api": "1",
      "/empty": '<p>Loading…</p><script>fetch("/shut/data")</script>',
    });
    const limited = await sites.of({
      "/": '<h1>limited</h1><script>fetch("/api")</script>',
      "/api": ({ hits }) => (hits === 1 ? { status: 429, headers: { "retry-after": "3" } } : "1"),
    });
    const start = JSON.stringify([`${site.url}/busy`, `${site.url}/empty`, limited.url]);
    creel.source("calls", `start: ${start}, engine: "browser", politeness: { rate: 10 }, ${HANDLERS}`);
    const report = await creel.ended(await creel.api("/runs", { source: "calls" }), SLOW.timeout);
    expect(report.network).toMatchObject({ calls: 43, callsRefused: 2 });
    const records = await creel.records("calls", "?latest=true");
    expect(records.map(({ data }) => data.h1).sort()).toEqual(["40", "limited"]);
    expect([pathsOf(cdn), pathsOf(site).includes("/shut/data")]).toEqual([["/lib.js"], false]);

    const calls = site.log.filter(({ path }) => path.startsWith("/api")).map(({ arrivedAtMs }) => arrivedAtMs);
    // Tokens accrue from the page's own request, however late its script then runs.
    expect(calls[39] - site.log.find(({ path }) => path === "/busy").arrivedAtMs).toBeGreaterThan(1700);
    const refusal = limited.log.findIndex(({ path }) => path === "/api");
    expect(limited.log[refusal + 1].arrivedAtMs - limited.log[refusal].arrivedAtMs).toBeGreaterThan(2950);

    const why = (path: string) => creel.api(`/runs/${report.run}/why?subject=${site.url}${path}`);
    expect((await why("/empty")).reason).toContain(`${site.url}/shut/data was not sent: robots.txt forbids it`);
    expect((await why("/busy")).refusedCalls).toMatchObject([{ url: `${cdn.url}/shut.js`, cause: "robots" }]);
  });

  test("an agent acts on a page through a fleet, and reads what came of it", SLOW, async () => {
    const { creel, sites } = side;
    const site = await sites.of({
      "/robots.txt": SHUT,
      "/": `<select onchange="chosen.textContent = 'Size ' + value"><option value="s">Small<option value="l">Large</select>
          <p id="chosen"></p><p id="tip" onmouseenter="textContent = 'Hovered'">Tip</p><ul></ul>
          <button onclick="list = document.querySelector('ul'); list.innerHTML += '<li>Row'; disabled = list.children.length > 1">More</button>`,
    });
    const client = new Client({ name: "test", version: "1" });
    const env = creel.env as Record<string, string>;
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], cwd: creel.dir, env }),
    );
    const interact = async (actions: object[], more = {}) => {
      const call = { name: "interact", arguments: { url: `${site.url}/`, actions, ...more } };
      const { content } = await client.callTool(call, undefined, SLOW);
      return (content as { text: string }[]).map(({ text }) => text);
    };
    try {
      const actions = [
        ...[{ select: "select", value: "Large" }, { hover: "#tip" }, { clickWhile: "button" }],
        ...[{ evaluate: "() => list.children.length" }, { evaluate: 'fetch("/shut").catch(() => "refused")' }],
      ];
      const [facts, markdown] = await interact(actions);
      expect(JSON.parse(facts).evaluated).toEqual([2, "refused"]);
      expect(markdown).toBe("Size l\n\nHovered\n\n- Row\n- Row");
      expect((await interact(actions, { offset: 8 }))[1]).toBe(markdown.slice(8));
      expect(await interact([{ evaluate: "missing()" }])).toEqual([expect.stringContaining("missing is not defined")]);
      expect(await interact([{ drag: "p" }])).toEqual([expect.stringContaining("expected one of waitFor")]);
      expect(pathsOf(site)).toEqual(["/", "/"]);
    } finally {
      await client.close();
    }
  });

  test(
    "once a run is paused, no fetcher's browser loads anything, and the page is read on resuming",
    SLOW,
    async () => {
      const { creel, sites } = side;
      let isReady = false;
      const poll = `async function poll() { location.href = await (await fetch("/next")).text(); setTimeout(poll, 50) } poll()`;
      const site = await sites.of({
        "/": () => (isReady ? "<h1>ready</h1>" : `<script>${poll}</script>`),
        "/next": "#waiting",
      });
      const start = JSON.stringify({ url: `${site.url}/`, waitFor: "h1" });
      creel.source("halt-browser", `start: [${start}], ${FAST}, ${EVERY_PAGE}`);
      const { run } = await creel.api("/runs", { source: "halt-browser" });
      await until("the page's own calls", () => pathsOf(site).length > 3);
      await creel.api(`/runs/${run}/pause`, {});
      const answeredAtMs = monotonicMs();
      await sleep(1000);
      expect(site.log.filter(({ arrivedAtMs }) => arrivedAtMs > answeredAtMs)).toEqual([]);
      isReady = true;
      await creel.api(`/runs/${run}/resume`, {});
      expect(await creel.ended({ run })).toMatchObject({ state: "complete", network: { retries: 0 } });
    },
  );
});
