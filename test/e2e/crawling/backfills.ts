import { expect, test } from "vitest";
import { latch } from "../../support/latch.ts";
import { onOneSide } from "../../support/side.ts";
import { pathsOf, type Route } from "../../support/sites.ts";
import { until } from "../../support/until.ts";
import { days, windowedSource } from "../../support/windows.ts";

const day = (id: string) => JSON.stringify([{ id }, { id: "shared", day: id }]);
const everyDay: Route = ({ request }) => day(request.url?.slice(1) ?? "");

onOneSide("on a fleet", "backfills", (side) => {
  const reach = (state: string, { backfill }: { backfill: string }) =>
    until(`the backfill to be ${state}`, () =>
      side.creel.api(`/backfills/${backfill}`).then((detail) => detail.state === state && detail),
    );
  const dataOf = async (source: string, query = "") =>
    (await side.creel.records(source, query)).map(({ data }: { data: object }) => data);
  const sourceAt = async (name: string, routes: Record<string, Route>) => {
    const site = await side.sites.of(routes);
    side.creel.source(name, windowedSource(site.url));
    return site;
  };

  test("keep every window's records and the newest version, though the oldest ends last", async () => {
    const { creel } = side;
    const gate = latch();
    const site = await sourceAt("order", { "/01": () => gate.passed.then(() => day("01")), "*": everyDay });
    const started = await creel.api("/backfills", { ...days("order", 3), to: "2026-01-03T14:00+02:00", parallel: 2 });
    const { windows } = await until("the later windows", () =>
      creel.api(`/backfills/${started.backfill}`).then((detail) => detail.progress.complete === 2 && detail),
    );
    expect(windows[2]).toMatchObject({ from: "2026-01-03T00:00:00.000Z", to: "2026-01-03T12:00:00.000Z" });
    const [second, third] = [await creel.ended(windows[1]), await creel.ended(windows[2])];
    expect(third.startedAt >= second.endedAt).toBe(true);
    gate.open();
    await reach("complete", started);
    const expected = [{ id: "01" }, { id: "02" }, { id: "03" }, { id: "shared", day: "03" }];
    expect([await dataOf("order"), await dataOf("order", "?latest=true")]).toEqual([expected, expected]);

    site.log.splice(0);
    creel.source("order", windowedSource(site.url, "{ ...item, again: true }"));
    const again = await reach("complete", await creel.api("/backfills", { source: "order", reparse: true }));
    expect(again.windows).toMatchObject(windows.map(({ from, to }: Record<string, string>) => ({ from, to })));
    expect(await dataOf("order")).toEqual(expected.map((data) => ({ ...data, again: true })));
    expect(site.log).toEqual([]);
  });

  test("retry only the incomplete windows, and accept empty ones where told to", async () => {
    const { creel } = side;
    const routes: Record<string, Route> = { "/01": { status: 500 }, "/02": "[]", "*": everyDay };
    const site = await sourceAt("mend", routes);
    const first = await reach("incomplete", await creel.api("/backfills", days("mend", 3)));
    expect(first).toMatchObject({ progress: { complete: 1, incomplete: 2 }, unresolved: 2, actions: ["retry"] });
    expect(first.windows).toMatchObject([
      { cause: expect.stringContaining("HTTP 500"), actions: ["retry", "dismiss", "reparse"] },
      { cause: expect.stringContaining("record") },
      { cause: null, actions: ["reparse"] },
    ]);
    const second = await reach(
      "complete",
      await creel.api("/backfills", { ...days("mend", 2), from: "2026-01-02", allowEmpty: true }),
    );
    // That later run of its params has mended the second window.
    expect(await creel.api(`/backfills/${first.backfill}`)).toMatchObject({
      unresolved: 1,
      windows: [{ state: "incomplete" }, { state: "complete", run: second.windows[0].run }, { state: "complete" }],
    });
    Object.assign(routes, { "/01": everyDay });
    site.log.splice(0);
    await reach("complete", await creel.api(`/backfills/${first.backfill}/retry`, {}));
    expect(pathsOf(site)).toEqual(["/01"]);
    expect(await dataOf("mend")).toContainEqual({ id: "shared", day: "03" });
  });

  test("can be paused, moved to new code, cancelled and taken up again", async () => {
    const { creel } = side;
    const site = await sourceAt("steer", { "*": everyDay });
    const domain = `/domains/${encodeURIComponent(site.url)}`;
    await creel.api(`${domain}/pause`, {});
    const request = { ...days("steer", 2), parallel: 1 };
    const path = `/backfills/${(await creel.api("/backfills", request)).backfill}`;
    const firstRun = async () => (await creel.api(path)).windows[0].run;
    const run = await until("a run", firstRun);
    const paused = await creel.api(`${path}/pause`, {});
    expect(paused).toMatchObject({ state: "paused", windows: [{ state: "paused" }, { state: "pending", run: null }] });
    expect((await creel.api("/backfills", request)).backfill).toBe(paused.backfill);
    creel.source("steer", windowedSource(site.url, "{ ...item }"));
    await until("a new run", async () => (await firstRun()) !== run);
    expect((await creel.api(`${path}/resume`, {})).progress).toEqual({ running: 1, pending: 1 });
    expect(await creel.api(`${path}/cancel`, {})).toMatchObject({ state: "cancelled", progress: { cancelled: 2 } });
    await creel.api(`${domain}/clear`, {});
    await reach("complete", await creel.api(`${path}/retry`, {}));
  });

  test("begin at the time set", async () => {
    await sourceAt("later", { "*": everyDay });
    const request = days("later", 1);
    expect((await side.creel.api("/backfills", { ...request, at: "2999-01-01" })).state).toBe("pending");
    const at = new Date(Date.now() + 2000).toISOString();
    const { windows } = await reach("complete", await side.creel.api("/backfills", { ...request, at }));
    expect((await side.creel.ended(windows[0])).startedAt >= at).toBe(true);
    expect((await side.creel.api("/runs?source=later")).items).toHaveLength(1);
  });

  test.each([
    [{ step: "1s" }, /86400 windows, and a backfill has at most 10000/],
    [{ step: "1 month" }, /a length of time/],
    [{ from: "01/02/2026" }, /a date or time/],
    [{ from: "2026-02-30" }, /a date or time/],
    [{ to: "2026-01-01" }, /must be before/],
    [{ source: "dateless" }, /400.*unknown param/],
  ])("refuse %j", async (change, message) => {
    if ("source" in change) side.creel.source("dateless", "params: z.object({}), start: () => [], handlers: {}");
    await expect(side.creel.api("/backfills", { ...days("any", 1), ...change })).rejects.toThrow(message);
  });
});
