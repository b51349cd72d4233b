import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, describe, expect, type TestContext, test } from "vitest";
import { monotonicMs } from "../site/request-log.ts";
import { productPath } from "../site/shop-pages.ts";
import { ROOT, Workspace } from "../support/creel.ts";
import { latch } from "../support/latch.ts";
import { pathsOf, type Route, Sites } from "../support/sites.ts";
import { FAST, shopSource } from "../support/sources.ts";
import { until } from "../support/until.ts";
import { windowedSource } from "../support/windows.ts";

const sites = new Sites();
afterAll(() => sites.close());

/** A folder of its own, and a shop that is slow until `hurry` is called. */
async function setUp({ onTestFinished }: TestContext, products = 40) {
  const creel = new Workspace();
  onTestFinished(() => creel.close());
  const shop = await sites.shop({ products });
  const hurry = shop.addFault({ kind: "latency", delayMs: 1500, on: /^\/products\/A-\d\d/ });
  const file = creel.source("shop", shopSource(shop.url, { more: "politeness: { rate: 500 }" }));
  const begun = () => until("the crawl to be under way", () => shop.log.length > 12);
  return { creel, shop, file, hurry, begun };
}

function segmentsOf({ dir }: Workspace): string[] {
  const store = join(dir, ".creel/store");
  return readdirSync(store, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".warc.gz"))
    .map((name) => join(store, name));
}

describe.concurrent("an embedded crawl", () => {
  test("fails only the pages that stop their thread, among many quick ones", async (context) => {
    const { creel, shop, file, hurry } = await setUp(context, 60);
    hurry();
    await creel.json(["run", file]);
    // A reparse hands a thread its pages in full batches.
    const stopping = creel.source(
      "shop",
      `start: ${JSON.stringify(shop.products.map(({ sku }) => shop.url + productPath(sku)))},
      limits: { handlerSeconds: 3 },
      handlers: {
        parse(page, { emit }) {
          if (page.url.endsWith("/A-20")) process.exit(7);
          while (page.url.endsWith("/A-45"));
          emit("product", { url: page.url });
        },
      },`,
    );
    const { requests, kinds } = await creel.json(["reparse", stopping], 3);
    expect([requests.done, kinds.product]).toEqual([58, 58]);
    const failures = await creel.lines(["failures", "shop"]);
    expect(Object.fromEntries(failures.map(({ url, reason }) => [new URL(url).pathname, reason]))).toEqual({
      [productPath("A-20")]: expect.stringContaining("process.exit(7)"),
      [productPath("A-45")]: expect.stringContaining("limits.handlerSeconds"),
    });
  });

  test("shows a panel on a terminal, and exports with provenance", async (context) => {
    const { creel, shop, hurry } = await setUp(context);
    hurry();
    const terminal = ["python3", "-c", "import pty, sys; sys.exit(pty.spawn(sys.argv[1:]))"];
    const args = ["run", join(ROOT, "examples/shop.ts"), "--param", `site=${shop.url}`, "--out", "shop.csv"];
    const { status, stdout } = await creel.start(args, { TERM: "xterm" }, terminal).done;
    expect(status).toBe(0);
    expect(stdout).toMatch(/pages +records +queued +retries +failed +rate +elapsed/);
    expect(readFileSync(join(creel.dir, "shop.csv"), "utf8").trim().split("\n")).toHaveLength(41);
    const records = await creel.lines(["export", "shop"]);
    expect(records.map(({ data }) => data)).toEqual(
      shop.products
        .map(({ sku, name, price, category, inStock }) => ({ sku, name, price, category, inStock }))
        .sort((a, b) => (a.sku < b.sku ? -1 : 1)),
    );
    expect(records[0].provenance).toEqual({
      ...{
        source: "shop",
        run: "1",
        url: `${shop.url}/products/A-1`,
        status: 200,
        engine: "http",
        license: { name: "CC0 1.0" },
      },
      fetchedAt: expect.stringMatching(/^\d{4}-.*Z$/),
      sha256: expect.stringMatching(/^\w{64}$/),
      parserVersion: expect.stringMatching(/^\w{16}$/),
      creelVersion: JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).version,
    });
  });

  test("answers status meanwhile, stops on Ctrl-C, and resumes", async (context) => {
    const { creel, shop, file, hurry, begun } = await setUp(context, 80);
    const first = creel.start(["run", file]);
    await begun();
    expect(await creel.json(["status", "shop"])).toMatchObject({ state: "running", interrupted: false });
    expect(await first.kill("SIGINT")).toMatchObject({
      status: 130,
      stderr: expect.stringContaining("The same command resumes"),
    });
    expect((await creel.run("export", "shop")).status).toBe(3);
    hurry();
    expect(await creel.json(["run", file])).toMatchObject({ run: "1", state: "complete", records: { added: 80 } });
    expect(pathsOf(shop).length - new Set(pathsOf(shop)).size).toBeLessThanOrEqual(1);
  });

  test("is shared with a second run, which takes over when the first goes", async (context) => {
    const { creel, shop, file, hurry, begun } = await setUp(context, 80);
    const other = await sites.shop({ products: 3 });
    const first = creel.start(["run", file]);
    await begun();
    const second = creel.start(["run", file, "--json"]);
    const guest = await creel.start(
      ["run", creel.source("other", shopSource(other.url, { more: `${FAST}, headers: { "x-key": secret("KEY") }` }))],
      { KEY: "guest's" },
    ).done;
    expect([guest.status, other.log[0].headers["x-key"]]).toEqual([0, "guest's"]);
    await until("the second run to follow the first", () => second.stderr.includes("run 1: running"));
    await first.kill("SIGKILL");
    hurry();
    expect(JSON.parse((await second.done).stdout)).toMatchObject({
      run: "1",
      state: "complete",
      records: { added: 80 },
    });
    expect(await creel.lines(["export", "shop"])).toHaveLength(shop.products.length);
  });

  test("can be paused, resumed and cancelled from another terminal", async (context) => {
    const { creel, shop, file, begun } = await setUp(context, 400);
    const crawl = creel.start(["run", file, "--json"]);
    await begun();
    expect((await creel.json(["pause", "shop"])).state).toBe("paused");
    await until("requests to stop", () => monotonicMs() - (shop.log.at(-1)?.arrivedAtMs ?? 0) > 3500);
    const paused = shop.log.length;
    expect((await creel.json(["resume", "shop"])).state).toBe("running");
    await until("requests to go on", () => shop.log.length > paused);
    expect(await creel.json(["cancel", "shop"])).toMatchObject({
      state: "cancelled",
      requests: { open: 0 },
      release: null,
    });
    expect((await crawl.done).status).toBe(3);
  });

  test("resumes the newest of several open runs, and says that the others wait", async (context) => {
    const { creel, shop, file } = await setUp(context, 2);
    const answer = shop.addFault({ kind: "latency", delayMs: 60_000, on: "/catalog" });
    for (const tag of ["a", "b"]) {
      const crawl = creel.start(["run", file, "--param", `tag=${tag}`]);
      await until("the run to begin", () => crawl.stderr.includes("running"));
      await crawl.kill("SIGINT");
    }
    answer();
    expect(await creel.run("resume", "shop")).toMatchObject({
      stdout: expect.stringContaining("run 2: complete"),
      stderr: expect.stringContaining("creel resume shop --run 1"),
    });
  });

  test("keeps its pause across a restart", async (context) => {
    const { creel, shop, file, hurry } = await setUp(context, 2);
    hurry();
    shop.addFault({ kind: "status", status: 429, retryAfter: 8, on: "/catalog", times: 1 });
    const first = creel.start(["run", file]);
    await until(
      "the refusal to be counted",
      async () => shop.log.length > 1 && (await creel.json(["status", "shop"])).network.refusals,
    );
    await first.kill();
    await creel.json(["run", file]);
    expect(shop.log[2].arrivedAtMs - shop.log[1].arrivedAtMs).toBeGreaterThan(8000);
  });

  test("stores a body once, prunes what nothing cites, and notices a damaged store", async (context) => {
    const { creel, shop, file, hurry } = await setUp(context, 5);
    hurry();
    const storedBodies = () =>
      segmentsOf(creel)
        .map((segment) => gunzipSync(readFileSync(segment)))
        .join("")
        .match(/WARC-Type: response/g)?.length;
    await creel.json(["run", file]);
    shop.removeProduct("A-5");
    await creel.json(["run", file]);
    // Five products, two catalogues, and the 404 that confirms the removal.
    expect(storedBodies()).toBe(8);
    expect(await creel.json(["prune", "--keep", "1", "--grace", "0"])).toMatchObject({
      runs: 1,
      responses: 6,
      bodies: 1,
      segmentsDeleted: 1,
    });
    expect(await creel.json(["reparse", "shop"])).toMatchObject({ state: "complete", records: { unchanged: 4 } });
    expect((await creel.run("export", "shop", "--latest", "--format", "warc")).stdout).toContain(shop.products[0].sku);

    for (const segment of segmentsOf(creel)) rmSync(segment);
    const { checks } = await creel.json(["doctor"], 1);
    expect(checks.filter(({ passed }) => !passed)).toMatchObject([
      { name: "bodies", detail: expect.stringContaining("7 of 7") },
    ]);
    expect(await creel.json(["run", file])).toMatchObject({ state: "complete", network: { fetched: 5 } });
  });

  test("of a one-off backfill is resumed by the same command after Ctrl-C", async ({ onTestFinished }) => {
    const [creel, gate] = [new Workspace(), latch()];
    onTestFinished(() => creel.close());
    const day: Route = ({ request }) => JSON.stringify([{ id: request.url }, { id: "shared", day: request.url }]);
    const site = await sites.of({ "/02": (visit) => gate.passed.then(() => day(visit)), "*": day });
    const file = creel.source("news", windowedSource(site.url));
    const args = ["backfill", file, ..."--from 2026-01-01 --to 2026-01-04 --step 1d --parallel 1".split(" ")];
    const first = creel.start(args);
    await until("the second window", () => pathsOf(site).includes("/02"));
    expect((await first.kill("SIGINT")).status).toBe(130);
    expect(await creel.lines(["backfill", "list"])).toMatchObject([{ interrupted: true, progress: { complete: 1 } }]);
    gate.open();
    expect(await creel.json(args)).toMatchObject({ backfill: "1", state: "complete", progress: { complete: 3 } });
    expect(pathsOf(site).filter((path) => path !== "/02")).toEqual(["/01", "/03"]);
  });
});
