import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { onOneSide } from "../../support/side.ts";
import { linksTo, numbered, pathsOf, redirect } from "../../support/sites.ts";
import { crawlAll, FAST, shopSource } from "../../support/sources.ts";
import { until } from "../../support/until.ts";

const failedChecks = ({ checks }) => checks.filter(({ passed }) => !passed).map(({ name }) => name);

onOneSide("embedded", "releases", (side) => {
  const act = async (path: string, body = {}) => side.creel.ended(await side.creel.api(path, body));
  const changes = (source: string, query = "") => side.creel.api(`/sources/${source}/changes/export${query}`);

  test("a later run revalidates, and its changes are those of the site", async () => {
    const shop = await side.sites.shop({ products: 30 });
    const first = await side.creel.crawl("changes", shopSource(shop.url));
    const [one, two] = shop.products;
    shop.editProduct(one.sku, { price: 1.5 });
    const second = await side.creel.crawl("changes");
    expect(second).toMatchObject({ records: { added: 0, changed: 1, unchanged: 29 }, network: { fromStore: 0 } });
    expect(second.network.notModified).toBeGreaterThanOrEqual(29);
    expect(await changes("changes")).toMatchObject([
      { change: "changed", kind: "product", id: one.sku, after: { price: 1.5 } },
    ]);

    shop.editProduct(one.sku, { price: one.price });
    shop.removeProduct(two.sku);
    shop.addProduct();
    const third = await side.creel.crawl("changes");
    expect(third.records).toMatchObject({ added: 1, changed: 1, removed: 1 });
    expect((await changes("changes", `?since=${first.run}`)).map(({ change }) => change).sort()).toEqual([
      "added",
      "removed",
    ]);
    expect((await side.creel.records("changes")).every(({ provenance }) => provenance.run === third.run)).toBe(true);
    expect(await side.creel.records("changes", "?latest=true")).toHaveLength(31);
  });

  test("a change in an ignored field is no change, though the release has the new value", async () => {
    const shop = await side.sites.shop({ products: 3 });
    await side.creel.crawl("ignoring", shopSource(shop.url, { kind: 'ignoreChanges: ["price"]' }));
    shop.editProduct("A-1", { price: 2 });
    expect((await side.creel.crawl("ignoring")).records).toMatchObject({ changed: 0, unchanged: 3 });
    expect((await side.creel.records("ignoring"))[0].data.price).toBe(2);
  });

  test("refresh reuses a stored response without asking", async () => {
    const site = await side.sites.of({ "*": "page" });
    const start = ["never", "1h", "0s", "always"].map((refresh) => ({ url: `${site.url}/${refresh}`, refresh }));
    await side.creel.crawl("refresh", `start: ${JSON.stringify(start)}, ${FAST}, handlers: { parse() {} }`);
    site.log.splice(0);
    expect((await side.creel.crawl("refresh")).network).toMatchObject({ fetched: 2, fromStore: 2, hitRate: 0.5 });
    expect(pathsOf(site).sort()).toEqual(["/0s", "/always"]);
  });

  test("a redesign reaches no consumer, and is mended from the store", async () => {
    const shop = await side.sites.shop({ products: 25 });
    await side.creel.crawl("redesign", shopSource(shop.url));
    const released = await side.creel.records("redesign");
    shop.redesign();
    const broken = await side.creel.crawl("redesign");
    expect(broken).toMatchObject({ state: "incomplete", release: null, records: { rejected: 25, removed: 0 } });
    expect(failedChecks(broken)).toEqual(["maxRejected", "someRecords", "product.maxDrop"]);
    expect(await side.creel.records("redesign")).toEqual(released);
    expect((await side.creel.failures(broken))[0]).toMatchObject({
      stage: "validate",
      reason: expect.stringMatching(/price: .*matched nothing: \.price/),
      response: { status: 200, sha256: expect.stringMatching(/^\w{64}$/) },
    });

    shop.log.splice(0);
    side.creel.source("redesign", shopSource(shop.url, { price: 'page.number(".amount")' }));
    const mended = await act(`/runs/${broken.run}/retry`);
    expect(mended).toMatchObject({ state: "complete", reuses: broken.run, records: { unchanged: 25, rejected: 0 } });
    expect(shop.log).toEqual([]);
  });

  test("retry fetches only what failed", async () => {
    const shop = await side.sites.shop({ products: 30 });
    const mend = [
      shop.addFault({ kind: "status", status: 500, on: "/catalog?page=2" }),
      shop.addFault({ kind: "challenge", on: "/products/A-3" }),
    ];
    const first = await side.creel.crawl("retry", shopSource(shop.url, { more: `${FAST}, retries: 0` }));
    expect(first).toMatchObject({ state: "incomplete", requests: { failed: 2 } });
    await expect(side.creel.records("retry")).rejects.toThrow(/no release/);
    for (const undo of mend) undo();
    shop.log.splice(0);
    const second = await act(`/runs/${first.run}/retry`);
    expect(second).toMatchObject({
      run: first.run,
      state: "complete",
      requests: { discovered: 32, done: 32 },
      statuses: { 200: 32 },
    });
    expect(second.records.added).toBe(30);
    expect(pathsOf(shop)).toHaveLength(12);
  });

  test("reparse needs no network, a dry run keeps nothing, and a missing response is named", async () => {
    const shop = await side.sites.shop({ products: 12 });
    const crawled = await side.creel.crawl("reparse", shopSource(shop.url));
    shop.log.splice(0);
    side.creel.source("reparse", shopSource(shop.url, { price: 'page.number(".price") * 2' }));
    const dry = await side.creel.json(["reparse", "reparse", "--dry-run"]);
    expect(dry.changes.product).toMatchObject({
      added: 0,
      changed: 12,
      removed: 0,
      fields: { price: { changed: 12 } },
    });
    expect(dry.changes.product.fields.price.examples[0]).toEqual({
      id: "A-1",
      before: shop.products[0].price,
      after: shop.products[0].price * 2,
    });
    expect((await side.creel.api("/runs?source=reparse")).items.map(({ run }) => run)).toEqual([crawled.run]);
    expect((await side.creel.records("reparse", "?latest=true"))[0].data.price).toBe(shop.products[0].price);

    expect(await act("/sources/reparse/reparse")).toMatchObject({
      state: "complete",
      records: { changed: 12 },
      network: { fetched: 0, fromStore: 13 },
    });
    side.creel.source("reparse", shopSource(shop.url).replace("follow(page", 'follow(["/", "/cart"]); follow(page'));
    const wanting = await act("/sources/reparse/reparse");
    expect(wanting).toMatchObject({ state: "incomplete", failed: { missing: 1 }, skipped: { robots: 1 } });
    expect(failedChecks(wanting)).toContain("stored");
    expect((await side.creel.failures(wanting))[0].url).toBe(`${shop.url}/`);
    expect(shop.log).toEqual([]);
  });

  test("new code takes over an open run and its responses", async () => {
    const shop = await side.sites.shop({ products: 40 });
    side.creel.source("upgrade", shopSource(shop.url, { more: "politeness: { rate: 1 }" }));
    const first = await side.creel.api("/runs", { source: "upgrade" });
    expect((await side.creel.api("/runs", { source: "upgrade" })).run).toBe(first.run);
    await until("some pages", async () => (await side.creel.api(`/runs/${first.run}`)).requests.done > 5);
    const second = await side.creel.crawl("upgrade", shopSource(shop.url, { price: "1" }));
    expect(second).toMatchObject({ state: "complete", reuses: first.run, records: { added: 40 } });
    expect(second.network.fromStore).toBeGreaterThan(5);
    expect(await side.creel.api(`/runs/${first.run}`)).toMatchObject({
      state: "cancelled",
      replacedBy: second.run,
      requests: { open: 0 },
    });
    expect((await side.creel.records("upgrade")).every(({ data }) => data.price === 1)).toBe(true);
  });

  test("declared checks say what is wrong, and release accepts the run knowingly", async () => {
    const site = await side.sites.of({ "/": linksTo("/a", "/b", "/gone"), "/a": "<title>A</title>", "/b": "untitled" });
    const report = await side.creel.crawl(
      "checks",
      crawlAll(
        `${site.url}/`,
        `records: { page: { expect: { min: 4, filled: { title: 0.9, url: 1 }, keys: ["${site.url}/a", "${site.url}/z"] } } },
        expect: { unwantedStatuses: { "4xx": 0 } },
        checks: { own: ({ records }) => records.page > 3 || "too few pages", fine: () => true }`,
      ),
    );
    expect(failedChecks(report)).toEqual(["status.4xx", "page.min", "page.filled.title", "page.keys", "own"]);
    expect(report.checks.find(({ name }) => name === "page.keys").detail).toBe(
      `1 expected key(s) missing: ${site.url}/z`,
    );
    expect(await side.creel.api(`/runs/${report.run}/release`, {})).toMatchObject({
      state: "incomplete",
      release: { forced: true },
    });
    expect(await side.creel.records("checks")).toHaveLength(3);
  });

  test("a periodic check stops a broken run early", async () => {
    const shop = await side.sites.shop({ products: 2000 });
    const check = "checks: { few: { everySeconds: 1, check: ({ counters }) => (counters.seen ?? 0) < 3 } }";
    const report = await side.creel.crawl(
      "early",
      shopSource(shop.url, { first: 'count("seen");', more: `politeness: { rate: 10 }, ${check}` }),
    );
    expect(report).toMatchObject({
      state: "incomplete",
      requests: { open: 0 },
      checks: [{ name: "few", passed: false }],
    });
    expect(report.skipped.stopped).toBeGreaterThan(0);
  });

  test("a page that was released and is now forbidden fails, and one that is gone is removed", async () => {
    const routes = {
      "/": linksTo("/gone", "/forbidden", "/never"),
      "/gone": "page",
      "/forbidden": "page",
      "/never": { status: 403 },
    };
    const site = await side.sites.of(routes);
    await side.creel.crawl("forbidden", crawlAll(`${site.url}/`, "expect: { maxFailed: 0.5 }"));
    Object.assign(routes, { "/gone": { status: 410 }, "/forbidden": { status: 403 } });
    expect(await side.creel.crawl("forbidden")).toMatchObject({
      state: "complete",
      requests: { failed: 1, skipped: 2 },
      records: { removed: 0 },
    });
    routes["/forbidden"] = "page";
    expect((await side.creel.crawl("forbidden")).records.removed).toBe(1);
  });

  test("a released page that now redirects to a refusal fails too", async () => {
    const routes = { "/": linksTo("/item"), "/item": "page", "/login": { status: 401 } };
    const site = await side.sites.of(routes);
    await side.creel.crawl("turned", crawlAll(`${site.url}/`));
    Object.assign(routes, { "/item": redirect("/login") });
    expect(await side.creel.crawl("turned")).toMatchObject({ state: "incomplete", failed: { status: 1 } });
  });

  test("a reparse ends each kind of link as the crawl did", async () => {
    const site = await side.sites.of({
      "/": linksTo("/plain", "/moved", "/gone", "/image", "/data", "/list?page=1", "/list?page=2", "/list?page=3"),
      "/moved": redirect("/target"),
      "/gone": { status: 404 },
      "/image": { headers: { "content-type": "image/png" }, body: "png" },
      "/data": { headers: { "content-type": "application/json" }, body: "{}" },
      "*": "page",
    });
    const crawled = await side.creel.crawl("replay", crawlAll(`${site.url}/`, "limits: { maxQueryVariants: 2 }"));
    expect(crawled.skipped).toEqual({ status: 1, type: 1, trap: 1 });
    const { requests, skipped, network } = crawled;
    expect(await act("/sources/replay/reparse")).toMatchObject({
      ...{ state: "complete", requests, skipped },
      network: { fetched: 0, fromStore: network.fetched },
      records: { unchanged: 6 },
    });
  });

  test("a capped release is no measure for a later drop, and can be reparsed", async () => {
    const site = await side.sites.of({ "*": "page" });
    const starts = (count: number, more = "") =>
      crawlAll(
        numbered(count).map((path) => site.url + path),
        more,
      );
    await side.creel.crawl("measure", starts(20));
    await side.creel.crawl("measure", starts(20, "limits: { maxPages: 2 }"));
    expect(await act("/sources/measure/reparse")).toMatchObject({ state: "complete", skipped: { maxPages: 18 } });
    expect(failedChecks(await side.creel.crawl("measure", starts(2)))).toEqual(["page.maxDrop"]);
  });

  test("a capped release does not hide that a page of the full one is now forbidden", async () => {
    const routes = { "/": linksTo("/a"), "/a": "page" };
    const site = await side.sites.of(routes);
    await side.creel.crawl("guard", crawlAll(`${site.url}/`));
    await side.creel.crawl("guard", crawlAll(`${site.url}/`, "limits: { maxPages: 1 }"));
    Object.assign(routes, { "/a": { status: 403 } });
    const report = await side.creel.crawl("guard", crawlAll(`${site.url}/`));
    expect(report).toMatchObject({ state: "incomplete", failed: { status: 1 } });
  });

  test("retry asks again for a redirect that led nowhere, and its records can be released a second time", async () => {
    const routes = { "/a": redirect("http://elsewhere.test/"), "/b": { status: 404 } };
    const site = await side.sites.of(routes);
    const { run } = await side.creel.crawl("detour", crawlAll([`${site.url}/a`, `${site.url}/b`]));
    await side.creel.api(`/runs/${run}/release`, {});
    Object.assign(routes, { "/a": "page" });
    expect((await act(`/runs/${run}/retry`)).requests).toMatchObject({ done: 1, failed: 1 });
    await side.creel.api(`/runs/${run}/release`, {});
    expect(await side.creel.records("detour")).toHaveLength(1);
  });

  test("a run that is mostly turned away is incomplete", async () => {
    const site = await side.sites.of({ "/": linksTo(...numbered(21)), "*": { status: 403 } });
    expect(failedChecks(await side.creel.crawl("turned-away", crawlAll(`${site.url}/`)))).toEqual(["forbidden"]);
  });

  test("a record goes only when no params have it any more", async () => {
    const routes = { "/a": "x y", "/b": "y z" };
    const site = await side.sites.of(routes);
    const source = `start: ({ list }) => ["${site.url}/" + list], ${FAST},
      handlers: { parse(page, { emit }) { for (const id of page.body.split(" ")) emit("item", { id }); } }`;
    const ids = async (list: string) => {
      await side.creel.crawl("holders", source, { list });
      return (await side.creel.records("holders")).map(({ id }) => id).join(" ");
    };
    expect([await ids("a"), await ids("b")]).toEqual(["x y", "x y z"]);
    Object.assign(routes, { "/a": "x", "/b": "z" });
    expect([await ids("a"), await ids("b")]).toEqual(["x y z", "x z"]);
  });

  test("a conflict has one winner, whichever page comes first", async () => {
    const site = await side.sites.of({ "*": "page" });
    const winner = async (sign: number) => {
      const start = numbered(6).map((path, index) => ({ url: site.url + path, priority: sign * index }));
      const report = await side.creel.crawl(
        "conflict",
        `start: ${JSON.stringify(start)}, politeness: { rate: 15 }, handlers: { parse: (page, { emit }) => emit("item", { id: 1, from: page.url }) }`,
      );
      expect(report.records.conflicts).toBe(1);
      const [{ data, provenance }] = await side.creel.records("conflict");
      expect(provenance.url).toBe(data.from);
      return data.from;
    };
    expect(await winner(1)).toBe(await winner(-1));
  });

  test("awkward values have one result, and never fail their neighbours", async () => {
    const site = await side.sites.of({ "/": "page" });
    const report = await side.creel.crawl(
      "values",
      `start: ["${site.url}/"], ${FAST}, expect: { maxRejected: 0.5 }, records: { pair: { key: ["a", "b"] } },
      handlers: { async parse(page, { emit, count }) {
        emit("v", { id: "a\\0b", text: "x\\ud800y", "k\\0": new Date(0), big: 2n ** 70n, gone: undefined, list: [undefined, NaN] });
        emit("v", { id: "long".repeat(50000) });
        emit("pair", { a: "x", b: 2 });
        emit("pair", { a: "x" });
        const cycle = {}; cycle.self = cycle; emit("v", cycle);
        count("n\\0");
        [1].forEach(async () => { await new Promise((done) => setTimeout(done, 20)); emit("v", { id: "unawaited" }); });
      } }`,
    );
    expect(report).toMatchObject({ state: "complete", records: { added: 4, rejected: 2 } });
    const [pair, odd, long, late] = await side.creel.records("values");
    expect([pair.id, long.id.length, late.id]).toEqual(['["x",2]', 200_000, "unawaited"]);
    expect(odd.data).toEqual({
      id: "a\ufffdb",
      text: "x\ufffdy",
      "k\ufffd": "1970-01-01T00:00:00.000Z",
      big: "1180591620717411303424",
      list: [null, null],
    });
  });

  test("the webhook is signed, and retried until it is taken", async () => {
    const calls = [];
    const hook = await side.sites.of({
      "/hook": ({ request, body }) => ({ status: calls.push({ headers: request.headers, body }) < 3 ? 500 : 204 }),
    });
    const shop = await side.sites.shop({ products: 2 });
    const report = await side.creel.crawl(
      "hooked",
      shopSource(shop.url, { more: `${FAST}, webhook: { url: "${hook.url}/hook", secret: "key" }` }),
    );
    await until("three calls", () => calls.length === 3);
    const { headers, body } = calls[2];
    const signature = createHmac("sha256", "key")
      .update(`${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`)
      .digest("base64");
    expect(headers).toMatchObject({
      "webhook-signature": `v1,${signature}`,
      "webhook-id": calls[0].headers["webhook-id"],
    });
    expect(JSON.parse(body)).toMatchObject({
      event: "run.ended",
      report,
      changes: [{ change: "added" }, { change: "added" }],
    });
  });

  test("why traces a URL and a record to the start, and explains a URL that was never asked for", async () => {
    const shop = await side.sites.shop({ products: 25 });
    const { run, parserVersion } = await side.creel.crawl("why", shopSource(shop.url));
    const why = (subject: string) => side.creel.api(`/runs/${run}/why?subject=${encodeURIComponent(subject)}`);
    const path = [`${shop.url}/catalog`, `${shop.url}/catalog?page=2`, `${shop.url}/products/A-25`];
    const expected = {
      state: "done",
      parserVersion,
      path,
      foundOn: path[1],
      records: [{ kind: "product", id: "A-25" }],
    };
    expect(await why(`${path[2]}?utm_source=mail`)).toMatchObject(expected);
    expect(await why("A-25")).toMatchObject({ ...expected, record: { provenance: { url: path[2] } } });
    expect((await why("http://elsewhere.test/")).state).toBe("out-of-scope");
    expect((await why(`${shop.url}/cart`)).state).toBe("unknown");
  });
});
