import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { tableFromIPC } from "apache-arrow";
import { parse as parseCsv } from "csv-parse/sync";
import { readParquet } from "parquet-wasm/node";
import initSqlJs from "sql.js";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { TOKEN } from "../../support/fleet.ts";
import { onOneSide } from "../../support/side.ts";
import { FAST } from "../../support/sources.ts";
import { until } from "../../support/until.ts";

const SECRET = `whsec_${Buffer.from("a key of twenty-four byte").toString("base64")}`;

onOneSide("on a fleet", "delivering", (side) => {
  /** A source of one JSON list, and the function that releases a new state of it. */
  async function listing(name: string, more = "") {
    let items: object[] | null = [];
    const site = await side.sites.of({ "/": () => (items ? { body: JSON.stringify(items) } : { status: 400 }) });
    side.creel.source(
      name,
      `start: "${site.url}/", ${FAST}, ${more} records: { item: { key: "sku", ignoreChanges: ["views"], expect: { maxDrop: 1, drift: false } } },
      handlers: { parse(page, { emit }) { for (const item of page.json()) emit("item", item); } }`,
    );
    return (next: typeof items) => {
      items = next;
      return side.creel.crawl(name);
    };
  }
  const get = (path: string, method = "GET") =>
    fetch(`${side.creel.env.CREEL_COORDINATOR_URL}${path.startsWith("/metrics") ? "" : "/v1/sources/"}${path}`, {
      method,
      headers: { authorization: `Bearer ${TOKEN}` },
    });
  const bytesOf = async (path: string) => new Uint8Array(await (await get(path)).arrayBuffer());
  const after = (source: string, cursor: string, more = "") =>
    side.creel.api(`/sources/${source}/changes/export?after=${cursor}${more}`);
  const select = async (bytes: Uint8Array, sql: string) => new (await initSqlJs()).Database(bytes).exec(sql)[0]?.values;
  const settled = (source: string) =>
    until("the deliveries", async () => {
      const { items } = await side.creel.api(`/sources/${source}/deliveries`);
      return items.every(({ state }) => state !== "pending") && items.reverse();
    });

  test("the feed has every change once, from any cursor, in any format", async () => {
    const { creel } = side;
    const release = await listing("fed");
    const many = Array.from({ length: 501 }, (_, index) => ({ sku: `m${1000 + index}`, price: 1 }));
    const first = await release([{ sku: "b", price: 2 }, { sku: "a", price: 1, name: "=1+1" }, ...many]);
    const start = (await get("fed/export")).headers.get("creel-cursor") ?? "";
    const awaited = after("fed", start, "&wait=60");
    const second = await release([{ sku: "a", price: 0.5, name: "=1+1" }, { sku: "c", price: 3 }, ...many]);
    expect((await awaited).map(({ change, id, run }) => [change, id, run])).toEqual(
      [
        ["changed", "a"],
        ["removed", "b"],
        ["added", "c"],
      ].map((line) => [...line, second.run]),
    );
    const back = await creel.api("/sources/fed/rollback", {});

    const all = await after("fed", "0");
    const cursors = all.map(({ cursor }) => cursor);
    expect([cursors.length, cursors[502]]).toEqual([509, start]);
    expect(cursors).toEqual([...new Set(cursors)].sort());
    expect(all.at(-1)).toMatchObject({
      change: "removed",
      id: "c",
      rollback: true,
      run: first.run,
      release: back.release,
      releasedAt: back.releasedAt,
    });
    for (const place of [0, 502, 504, 508]) expect(await after("fed", cursors[place])).toEqual(all.slice(place + 1));
    expect((await get(`fed/changes/export?after=${cursors[500]}&limit=3`)).headers.get("creel-cursor")).toBe(
      cursors[503],
    );

    const manifest = await creel.json(["changes", "fed", "--after", start, "--out", "fed.parquet"]);
    expect(manifest).toMatchObject({ after: start, cursor: cursors[508], records: 6, format: "parquet" });
    const table = tableFromIPC(readParquet(readFileSync(join(creel.dir, "fed.parquet"))).intoIPCStream());
    expect(table.get(0)?.toJSON()).toMatchObject({ cursor: cursors[503], before_price: 1, after_price: 0.5 });
    const csv = await get(`fed/changes/export?after=${start}&format=csv&kind=item`);
    expect(csv.headers.get("content-disposition")).toContain("fed-item-changes.csv");
    expect(parseCsv(await csv.text(), { columns: true })[0]).toMatchObject({ change: "changed", after_name: "'=1+1" });
    expect(await select(await bytesOf("fed/export?format=sqlite&kind=item"), "select count(*) from item")).toEqual([
      [503],
    ]);
    expect(await (await get("fed/export?format=warc")).text()).toContain('"sku":"m1500"');
    for (const query of [
      "export?format=./own.ts",
      "export?format=files",
      "export?format=csv&kind=itme",
      "changes/export?after=12",
    ])
      expect([query, (await get(`fed/${query}`)).status]).toEqual([query, 400]);
    const follower = creel.start(["changes", "fed", "--after", cursors[507], "--follow"]);
    await until("the last change", () => follower.stdout.includes(cursors[508]));
    await creel.api("/sources/fed/rollback", {});
    await until("three more", () => follower.stdout.split("\n").length === 5);
    expect((await follower.kill("SIGINT")).status).toBe(130);
    const restored = start.replace(/.$/, (digit) => (digit === "0" ? "1" : "0"));
    await expect(after("fed", restored)).rejects.toThrow(/409.*not of this history/);
  });

  test("a sync is level after retention, and a cursor that was passed or forgotten is refused", async () => {
    const { creel } = side;
    const release = await listing("kept", "retention: { runs: 2 },");
    const sync = (...flags: string[]) => creel.json(["sync", "kept", "--to", "kept.db", ...flags]);
    const rows = () =>
      select(readFileSync(join(creel.dir, "kept.db")), "select id, price, views from item order by id");
    await release([
      { sku: "a", price: 1, views: 1 },
      { sku: "b", price: 1, views: 1 },
    ]);
    const { cursor } = await sync();
    for (const price of [2, 3, 4]) await release([{ sku: "a", price, views: 1 }]);
    await creel.api("/prune", { source: "kept" });
    await expect(after("kept", "0")).rejects.toThrow(/409.*Retention has dropped/);
    const refusal = await after("kept", cursor).catch(String);
    expect(await after("kept", /going on from ([\w-]+)/.exec(refusal)?.[1] ?? "")).toMatchObject([
      { before: { price: 2 } },
      { after: { price: 4 } },
    ]);
    const level = await sync();
    expect([level.reloaded, await rows()]).toEqual([true, [["a", 4, 1]]]);

    // A field whose changes are ignored is in no feed, but is in the release.
    await release([{ sku: "a", price: 4, views: 2 }]);
    expect(await after("kept", level.cursor)).toEqual([]);
    expect([(await sync()).reloaded, await rows()]).toEqual([false, [["a", 4, 2]]]);

    expect((await get("kept", "DELETE")).status).toBe(200);
    await release([{ sku: "z", price: 9 }]);
    await expect(after("kept", level.cursor)).rejects.toThrow(/409.*forgotten/);
    await expect(sync()).rejects.toThrow(/--reload/);
  });

  test("a source's exports and syncs follow each release, and are retried", async () => {
    const { creel } = side;
    const out = join(creel.dir, "owed");
    const obstacle = creel.write("owed/blocked", "a file where a folder should be");
    const release = await listing(
      "owed",
      `retention: { runs: 1 }, onRelease: [{ sync: "${out}/owed.db" }, { export: "${out}/blocked/all.csv" }, { changes: "${out}/blocked/{release}.jsonl" }],`,
    );
    const { run } = await release([{ sku: "a", price: 1 }]);
    const { deliveries } = await until("the first attempts", () =>
      creel.api(`/runs/${run}`).then((report) => report.deliveries.every(({ attempts }) => attempts > 0) && report),
    );
    expect(deliveries).toMatchObject([
      { type: "sync", state: "delivered", error: null },
      { type: "export", state: "pending", error: expect.stringContaining("Cannot write") },
      { type: "changes", state: "pending" },
    ]);
    expect(await (await get("/metrics")).text()).toContain(
      'creel_undelivered{source="owed",type="export",state="retrying"} 1',
    );
    await release([{ sku: "a", price: 2 }]);
    await creel.api("/prune", { source: "owed" });
    rmSync(obstacle);

    const all = await settled("owed");
    expect(all.map(({ state }) => state)).toEqual(["delivered", "superseded", ...Array(4).fill("delivered")]);
    expect(parseCsv(readFileSync(`${out}/blocked/all.csv`), { columns: true })).toMatchObject([
      { id: "a", price: "2" },
    ]);
    expect(await select(readFileSync(`${out}/owed.db`), "select price from item")).toEqual([[2]]);
    const [one, two] = [all[2], all[5]].map(({ to }) => JSON.parse(readFileSync(`${to}.manifest.json`, "utf8")));
    expect([one.records, two.records, existsSync(all[2].to)]).toEqual([1, 1, true]);
    expect(two.after).toBe(one.cursor);
  });

  test("webhooks carry values, are filtered, and tell of a held run", async () => {
    const calls = [];
    const hook = await side.sites.of({
      "*": ({ request: { url, headers }, body }) => ({ status: calls.push({ url, headers, body }) && 204 }),
    });
    const release = await listing(
      "told",
      `webhook: [{ url: "${hook.url}/json", secret: "${SECRET}", values: true, fields: ["price"], held: false },
        { url: "${hook.url}/chat", format: "text", when: { price: { fell: true } } }],`,
    );
    await release([
      { sku: "a", name: "Kettle", price: 25 },
      { sku: "b", price: 1 },
    ]);
    const fell = await release([
      { sku: "a", name: "Kettle", price: 19.5 },
      { sku: "b", price: 2 },
    ]);
    await settled("told");
    const held = await release(null);
    expect((await settled("told")).map(({ state }) => state[0]).join("")).toBe("dsddsd");

    expect(calls.filter(({ url }) => url === "/chat").map(({ body }) => body)).toEqual([
      `told: 1 change in run ${fell.run}\n• Kettle (item a): price 25 → 19.5`,
      expect.stringContaining(`told: run ${held.run} is held, and nothing was released\n• `),
    ]);
    const { body, headers } = calls.find(({ url, body }) => url === "/json" && body.includes("19.5"));
    const told = new Webhook(SECRET).verify(body, headers) as { after: string };
    const feed = await after("told", told.after);
    expect(told).toMatchObject({ event: "run.ended", report: fell, total: 2, cursor: feed[1].cursor });
    expect(told).toHaveProperty("changes.0", {
      change: "changed",
      kind: "item",
      id: "a",
      cursor: feed[0].cursor,
      fields: ["price"],
      before: { price: 25 },
      after: { price: 19.5 },
    });
  });
});
