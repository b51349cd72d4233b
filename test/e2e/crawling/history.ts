import { expect, test } from "vitest";
import { onOneSide } from "../../support/side.ts";
import { numbered } from "../../support/sites.ts";
import { FAST, shopSource } from "../../support/sources.ts";
import { until } from "../../support/until.ts";

const pricesOf = (records) => Object.fromEntries(records.map(({ id, data }) => [id, data.price]));

onOneSide("on a fleet", "history", (side) => {
  test("a rollback is a release of its own, which consumers are told of and the next run overtakes", async () => {
    const { creel } = side;
    const calls = [];
    const hook = await side.sites.of({ "/": ({ body }) => ({ status: calls.push(JSON.parse(body)) && 204 }) });
    const shop = await side.sites.shop({ products: 12 });
    const first = await creel.crawl(
      "back",
      shopSource(shop.url, { more: `${FAST}, webhook: { url: "${hook.url}/", secret: "key" }` }),
    );
    const before = pricesOf(await creel.records("back"));
    await expect(creel.api("/sources/back/rollback", {})).rejects.toThrow(/409.*no release before/);

    const [edited, removed] = shop.products;
    shop.editProduct(edited.sku, { price: 1.5 });
    shop.removeProduct(removed.sku);
    shop.addProduct();
    const second = await creel.crawl("back");
    const after = pricesOf(await creel.records("back"));
    expect(pricesOf(await creel.records("back", `?run=${first.run}`))).toEqual(before);

    shop.log.splice(0);
    const figures = { added: 1, changed: 1, removed: 1 };
    expect(await creel.json(["rollback", "back"])).toMatchObject({ rollback: true, run: first.run, ...figures });
    expect(shop.log).toEqual([]);
    expect(pricesOf(await creel.records("back"))).toEqual(before);
    expect(pricesOf(await creel.records("back", `?run=${second.run}`))).toEqual(after);
    expect(await creel.api("/sources/back/changes/export")).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ change: "added", id: removed.sku }),
        expect.objectContaining({
          change: "changed",
          id: edited.sku,
          after: expect.objectContaining({ price: before[edited.sku] }),
        }),
      ]),
    );
    const told = await until("the webhook", () => calls.find(({ event }) => event === "source.rolledBack"));
    expect(told.changes).toHaveLength(3);
    expect((await creel.api("/sources/back/releases")).items).toMatchObject([
      { run: first.run, rollback: true },
      { run: second.run, rollback: false, ...figures },
      { run: first.run, rollback: false, added: 12 },
    ]);

    // Nothing is known any more of the page of the record that came back, so it goes as an unlinked one does.
    expect((await creel.crawl("back")).records).toMatchObject({ added: 1, changed: 1, removed: 0, unlinked: 1 });
    expect((await creel.crawl("back")).records).toMatchObject({ added: 0, changed: 0, removed: 1 });
    expect(pricesOf(await creel.records("back"))).toEqual(after);
    await creel.api("/sources/back/rollback", { to: first.run });
    expect(pricesOf(await creel.records("back"))).toEqual(before);
    await expect(creel.api("/sources/back/rollback", { to: first.run })).rejects.toThrow(/409.*already/);
  });

  test("a record's history is its real sequence", async () => {
    const items = Object.fromEntries(numbered(12).map((id) => [id, "same"]));
    const site = await side.sites.of({
      "/": () => ({ headers: { "content-type": "application/json" }, body: JSON.stringify(items) }),
    });
    side.creel.source(
      "steps",
      `start: ["${site.url}/"], ${FAST}, records: { item: { key: "id", schema: z.object({ id: z.string(), name: z.string() }) } },
       handlers: { parse(page, { emit }) { for (const [id, name] of Object.entries(page.json())) emit("item", { id, name }); } }`,
    );
    for (const name of ["A", "B", "A", undefined, "A"]) {
      items.one = name;
      expect((await side.creel.crawl("steps")).state).toBe("complete");
    }
    const { versions } = await side.creel.api("/sources/steps/record?kind=item&id=one");
    expect(versions.items.map(({ change, data }) => `${change} ${data?.name}`).reverse()).toEqual([
      "added A",
      "changed B",
      "changed A",
      "removed undefined",
      "added A",
    ]);
  });

  test("a page that has not changed still gives its records, links and counters", async () => {
    const shop = await side.sites.shop({ products: 12 });
    const first = await side.creel.crawl("steady", shopSource(shop.url, { first: 'count("seen");' }));
    const second = await side.creel.crawl("steady");
    expect(second).toMatchObject({ requests: first.requests, counters: { seen: 12 }, records: { unchanged: 12 } });
    side.creel.source("steady", shopSource(shop.url, { price: 'page.number(".price") + 0.01' }));
    expect((await side.creel.crawl("steady")).records).toMatchObject({ changed: 12 });
  });

  test.each([
    ["clock", "Date.now()"],
    ["header", 'Number(page.headers["x-visit"])'],
  ])("a handler that reads the %s runs again for the same body", async (name, value) => {
    const site = await side.sites.of({ "/": ({ hits }) => ({ headers: { "x-visit": `${hits}` }, body: "<p>same" }) });
    await side.creel.crawl(
      name,
      `start: ["${site.url}/"], ${FAST}, records: { reading: { key: "id", schema: z.object({ id: z.number(), value: z.number() }) } },
       handlers: { parse(page, { emit }) { emit("reading", { id: 1, value: ${value} }); } }`,
    );
    expect((await side.creel.crawl(name)).records).toMatchObject({ changed: 1 });
  });

  test("of the params that give one record, the later fetch wins, though its page is as it was", async () => {
    const routes = { "/a": "1", "/b": "2" };
    const site = await side.sites.of(routes);
    side.creel.source(
      "shared",
      `start: ({ list, more }) => ["${site.url}/" + list, ...(more ? ["${site.url}/gone"] : [])], ${FAST},
       handlers: { parse(page, { emit }) { emit("item", { id: "x", price: Number(page.body) }); } }`,
    );
    const crawl = (params) => side.creel.crawl("shared", undefined, params);
    const price = async (query = "") => pricesOf(await side.creel.records("shared", query)).x;
    await crawl({ list: "a" });
    await crawl({ list: "b" });
    await side.creel.ended(await side.creel.api("/sources/shared/reparse", { params: { list: "a" } }));
    expect(await price()).toBe(2);
    await crawl({ list: "a" });
    expect(await price()).toBe(1);
    expect((await crawl({ list: "b", more: "yes" })).state).toBe("incomplete");
    expect(await price("?latest=true")).toBe(2);
    await crawl({ list: "a" });
    expect(await price("?latest=true")).toBe(1);
  });

  test("when one of two pages in conflict gives way, the other's version is released and is the latest", async () => {
    const routes = { "/a": "x=1 a=0", "/b": "x=2 b=0" };
    const site = await side.sites.of(routes);
    await side.creel.crawl(
      "yielding",
      `start: ["${site.url}/a", "${site.url}/b"], ${FAST}, handlers: { parse(page, { emit }) {
        for (const [id, price] of page.body.split(" ").map((item) => item.split("="))) emit("item", { id, price });
      } }`,
    );
    const price = async (query = "") => pricesOf(await side.creel.records("yielding", query)).x;
    const [winner, rest, other] = (await price()) === "1" ? ["/a", "a=0", "2"] : ["/b", "b=0", "1"];
    routes[winner] = rest;
    await side.creel.crawl("yielding");
    expect([await price(), await price("?latest=true")]).toEqual([other, other]);
  });

  test("a run counts each record once, as records come, go and move among pages that share them", async () => {
    const routes = { "/a": "", "/b": "", "/c": "" };
    const site = await side.sites.of(routes);
    side.creel.source(
      "counted",
      `start: ["a", "b", "c"].map((path) => "${site.url}/" + path), ${FAST}, handlers: { parse(page, { emit }) {
        for (const [id, price] of page.body.split(" ").map((item) => item.split("="))) emit("item", { id, price });
      } }`,
    );
    for (const [changes, item, conflicts] of [
      [{ "/a": "a=0 x=1 y=1", "/b": "b=0 x=1 y=2", "/c": "c=0 z=1" }, 6, 1],
      [{}, 6, 1],
      [{ "/a": "a=0 y=2 z=2 new=1" }, 7, 1],
      [{ "/c": "c=0 x=1" }, 7, 0],
    ]) {
      Object.assign(routes, changes);
      expect(await side.creel.crawl("counted")).toMatchObject({ kinds: { item }, records: { conflicts } });
    }
  });

  test("what a run saw and did not release does not outlive the site's return to what was released", async () => {
    const shop = await side.sites.shop({ products: 5 });
    await side.creel.crawl("undone", shopSource(shop.url, { more: `${FAST}, retries: 0` }));
    const released = pricesOf(await side.creel.records("undone"));
    shop.editProduct("A-1", { price: 1 });
    const mend = shop.addFault({ kind: "status", status: 500, on: "/products/A-2" });
    expect((await side.creel.crawl("undone")).state).toBe("incomplete");
    mend();
    shop.editProduct("A-1", { price: released["A-1"] });
    expect((await side.creel.crawl("undone")).records).toMatchObject({ changed: 0, unchanged: 5 });
    expect(pricesOf(await side.creel.records("undone", "?latest=true"))).toEqual(released);
  });
});
