import pg from "pg";
import { expect, test } from "vitest";
import { openPostgres } from "../../../libs/ledger/db/postgres.ts";
import { requireRelease } from "../../../libs/ledger/records/read-records.ts";
import { streamLatestRelease } from "../../../libs/ledger/records/stream-records.ts";
import { peek } from "../../../libs/util/peek.ts";
import { TOKEN } from "../../support/fleet.ts";
import { onBothSides } from "../../support/side.ts";
import { FAST } from "../../support/sources.ts";
import { until } from "../../support/until.ts";

const [PAGES, ROWS] = [40, 40];
const SOURCE = "bulky";

const pricesOf = (records) => Object.fromEntries(records.map(({ id, data }) => [id, data.price]));

onBothSides("large releases", (side) => {
  test("they are staged unseen, published whole and in order, and survive their process", async ({
    onTestFinished,
  }) => {
    const { creel } = side;
    // The first page never changes. The last has the last ids, and loses a row a day. Every page gives the shop.
    let day = 0;
    const rowsOf = (page) =>
      Array.from({ length: page === PAGES - 1 ? ROWS - day : ROWS }, (_, row) => ({
        id: String(10_000 + page * ROWS + row),
        price: page === 0 ? 0 : day,
      })).concat({ id: "0-shop", price: 7 });
    const pages = Array.from({ length: PAGES }, (_, page) => page);
    const onSite = () => Object.fromEntries(pages.flatMap(rowsOf).map(({ id, price }) => [id, price]));
    const json = (page) => () => ({
      headers: { "content-type": "application/json" },
      body: JSON.stringify(rowsOf(page)),
    });
    const site = await side.sites.of(Object.fromEntries(pages.map((page) => [`/${page}`, json(page)])));
    creel.source(
      SOURCE,
      `start: ${JSON.stringify(pages.map((page) => `${site.url}/${page}`))}, ${FAST}, records: { item: { key: "id" } },
      handlers: { parse(page, { emit }) { for (const row of page.json()) emit("item", row); } }`,
    );
    const feed = () => creel.api(`/sources/${SOURCE}/changes/export?after=0`);
    const seen = async () => [
      await creel.records(SOURCE),
      await feed(),
      await creel.api(`/sources/${SOURCE}/releases`),
    ];
    const expectFeedToLeadTo = async (prices) => {
      const changes = await feed();
      const replayed = {};
      for (const { id, before, after } of changes) {
        expect(before?.price).toBe(replayed[id]);
        replayed[id] = after?.price;
      }
      expect(replayed).toEqual(prices);
      expect(pricesOf(await creel.records(SOURCE))).toEqual(prices);
      for (const places of [
        changes.map(({ cursor }) => cursor),
        changes.map(({ release, id }) => release.padStart(9) + id),
      ])
        expect(places).toEqual([...new Set(places)].sort());
    };

    expect((await creel.crawl(SOURCE)).records).toMatchObject({ added: PAGES * ROWS + 1 });
    const first = onSite();
    day = 1;
    const figures = { added: 0, changed: (PAGES - 1) * ROWS - 1, removed: 1 };
    const url = creel.serviceEnv.CREEL_DATABASE_URL;
    if (!url) {
      expect((await creel.crawl(SOURCE)).records).toMatchObject(figures);
      await expectFeedToLeadTo(onSite());
      await creel.api(`/sources/${SOURCE}/rollback`, {});
      return expectFeedToLeadTo(first);
    }

    // Locks of the test's own stop a release at each of its three stages.
    const [watcher, blocker] = [new pg.Client(url), new pg.Client(url)];
    await Promise.all([watcher.connect(), blocker.connect()]);
    onTestFinished(() => Promise.all([watcher.end(), blocker.end()]).then(() => {}));
    const ask = async (text, ...values) => (await watcher.query(text, values)).rows;
    const [{ pid }] = (await blocker.query("select pg_backend_pid() as pid")).rows;
    const blocked = (what) =>
      until(
        what,
        async () => (await ask("select pid from pg_stat_activity where $1 = any(pg_blocking_pids(pid))", pid))[0],
      );
    const lockPage = (page) =>
      blocker.query(`begin; select from known_pages where url = '${site.url}/${page}' for update`);
    const staged = async () =>
      (await ask("select from history join pending_releases using (release) where source = $1", SOURCE)).length;
    const lapse = () => ask("update pending_releases set leased_until = now() where source = $1", SOURCE);
    const views = () =>
      Promise.all(
        ["released_records", "record_changes"].map((view) =>
          ask(`select * from ${view} v where source = $1 order by v::text`, SOURCE),
        ),
      );
    const sourceLock = `(hashtext('creel source'), hashtext('${SOURCE}'))`;

    const beforeSecond = [await seen(), await views()];
    await lockPage(0);
    const second = await creel.api("/runs", { source: SOURCE });
    await blocker.query(`select pg_advisory_lock${sourceLock}`);
    await blocked("the publication");
    expect(await staged()).toBe(figures.changed + figures.removed);
    expect([await seen(), await views()]).toEqual(beforeSecond);

    await blocker.query(`select pg_advisory_unlock${sourceLock}`);
    expect((await creel.ended(second)).records).toMatchObject(figures);
    const settler = await blocked("the settling");
    const whileSettling = await creel.records(SOURCE);
    expect(new Set(whileSettling.map(({ provenance }) => provenance.run))).toEqual(new Set([second.run]));
    await expectFeedToLeadTo(onSite());
    await ask("select pg_terminate_backend($1)", settler.pid);
    await blocker.query("rollback");
    await until("another to settle it", async () => (await lapse()) && (await staged()) === 0);
    expect(await creel.records(SOURCE)).toEqual(whileSettling);

    const doomed = creel.start(["coordinator"], { ...creel.serviceEnv, CREEL_COORDINATOR_URL: undefined });
    const rollback = { method: "POST", body: "{}", headers: { authorization: `Bearer ${TOKEN}` } };
    const beforeRollback = [await seen(), await views()];
    await lockPage(PAGES - 1);
    const unanswered = fetch(`${await doomed.ready()}/v1/sources/${SOURCE}/rollback`, rollback).catch(() => "killed");
    await blocked("the rollback");
    await doomed.kill();
    await blocker.query("rollback");
    expect(await unanswered).toBe("killed");
    expect(await staged()).toBeGreaterThan(0);
    expect([await seen(), await views()]).toEqual(beforeRollback);

    // Both wait for the dead process's lease, and then one for the other.
    day = 2;
    const ledger = openPostgres(url);
    onTestFinished(() => ledger.close());
    const latest = await requireRelease(ledger, SOURCE);
    const { all: slowExport } = await peek(streamLatestRelease(ledger, { source: SOURCE }, latest));
    const rollingBack = creel.api(`/sources/${SOURCE}/rollback`, { to: beforeSecond[0][0][0].provenance.run });
    const third = await creel.api("/runs", { source: SOURCE });
    await lapse();
    await Promise.all([rollingBack, creel.ended(third)]);
    const { items } = await creel.api(`/sources/${SOURCE}/releases`);
    expect(items).toHaveLength(4);
    await expectFeedToLeadTo(items[0].rollback ? first : onSite());

    // An export that began before them ends as it began, and one whose release has been dropped says so.
    const exported = [];
    for await (const batch of slowExport) exported.push(...batch);
    expect(exported).toEqual(beforeRollback[0][0]);
    await expect(peek(streamLatestRelease(ledger, { source: SOURCE }, { ...latest, id: 0 }))).rejects.toThrow(
      "dropped",
    );
  });
});
