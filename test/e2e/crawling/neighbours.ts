import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { onOneSide } from "../../support/side.ts";
import { linksTo } from "../../support/sites.ts";
import { crawlAll, FAST } from "../../support/sources.ts";
import { until } from "../../support/until.ts";

const pages = (count: number) => Array.from({ length: count }, (_, index) => `/${index}`);
const routesOf = (paths: string[]) => ({ "/": linksTo(...paths), ...Object.fromEntries(paths.map((p) => [p, p])) });

onOneSide("on a fleet", "neighbours", (side) => {
  const metrics = async () => (await fetch(`${side.creel.env.CREEL_COORDINATOR_URL}/metrics`)).text();
  const waitOf = (run: string, cause: string) =>
    until(`run ${run} to wait for ${cause}`, async () =>
      (await side.creel.api(`/runs/${run}`)).waitingFor.find((wait) => wait.cause === cause),
    );

  test("a source whose handlers hang, and a file that hangs on import, hold up no other", async () => {
    const { creel, sites } = side;
    const [stuck, healthy] = await Promise.all([sites.of(routesOf(pages(60))), sites.of(routesOf(pages(49)))]);
    const gate = creel.write("gate", "");
    const hang = `while (existsSync(${JSON.stringify(gate)})) await new Promise((go) => setTimeout(go, 200));`;
    const imports = 'import { existsSync } from "node:fs";';
    const handlers = `handlers: { parse: (page, { follow }) => follow(page.links(), { handler: "hang" }), async hang() { ${hang} } }`;
    creel.source("hanging", `start: "${stuck.url}/", ${FAST}, ${handlers}`, imports);
    creel.source("never-loads", crawlAll(stuck.url), `${imports} ${hang}`);
    const hanging = await creel.api("/runs", { source: "hanging" });
    await until("its pages to be fetched", async () => (await creel.api(`/runs/${hanging.run}`)).network.fetched > 60);

    creel.write(
      "sources/team/deep/healthy.ts",
      `import { defineSource } from "creel"; export default defineSource({ name: "healthy", ${crawlAll(`${healthy.url}/`)} });`,
    );
    expect(await creel.crawl("healthy")).toMatchObject({ state: "complete", requests: { done: 50 } });
    // No hanging page has timed out yet, so the healthy source did not wait for one.
    expect((await creel.api(`/runs/${hanging.run}`)).requests).toMatchObject({ done: 1, failed: 0 });
    expect(await metrics()).toContain('creel_source_load_failures{source="never-loads"} 1');
    rmSync(gate);
    await creel.ended(hanging);
    await until("the file to load", async () => (await metrics()).includes('failures{source="never-loads"} 0'));
  });

  test("a run whose pages keep timing out is paused with the reason, and goes on when its source is mended", async () => {
    const { creel, sites } = side;
    const site = await sites.of(routesOf(pages(30)));
    const source = (wait: string) => `start: "${site.url}/", ${FAST}, limits: { handlerSeconds: 0.5 }, handlers: {
      parse: (page, { follow }) => follow(page.links(), { handler: "item" }),
      async item(page, { emit }) { ${wait}; emit("item", { id: page.url }); } }`;
    creel.source("timing-out", source("await new Promise(() => {})"));
    const { run } = await creel.api("/runs", { source: "timing-out" });
    expect((await waitOf(run, "handlers")).detail).toMatch(/5 pages .* limits\.handlerSeconds\. The last was http/);
    expect(await metrics()).toContain('creel_auto_paused_runs{source="timing-out"} 1');
    const logs = creel.members.map(({ running }) => running.stderr).join("");
    expect(logs).toContain(`A handler of timing-out ran out of time at ${site.url}/`);

    creel.source("timing-out", source("").replace("0.5", "30"));
    const successor = await until("a new run", async () => (await creel.api(`/runs/${run}`)).replacedBy);
    expect(await creel.ended({ run: successor })).toMatchObject({ state: "complete", kinds: { item: 30 } });
  });

  test("a report says that its run waits for a site's 429s, and then for an operator", async () => {
    const { creel, sites } = side;
    const site = await sites.of({ "/": { status: 429, headers: { "retry-after": "120" } } });
    creel.source("refused-for-long", crawlAll(`${site.url}/`));
    const { run } = await creel.api("/runs", { source: "refused-for-long" });
    const wait = await waitOf(run, "site");
    expect(wait.detail).toContain(new URL(site.url).hostname);
    expect(Date.parse(wait.until) - Date.now()).toBeGreaterThan(60_000);
    expect((await creel.api(`/runs/${run}/pause`, {})).waitingFor).toMatchObject([{ cause: "operator" }]);
    expect((await creel.api(`/runs/${run}/cancel`, {})).waitingFor).toEqual([]);
  });

  test("a failed extraction is no incomplete run", async () => {
    const site = await side.sites.of({});
    const answer = await side.creel.api("/extract", { urls: [`${site.url}/missing`] });
    expect(JSON.stringify(answer)).toContain("404");
    for (const { url } of side.creel.members)
      expect(await (await fetch(`${url}/metrics`)).text()).not.toMatch(/creel_runs_ended_total\{source="pages\./);
  });
});
