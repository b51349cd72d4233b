import { Validator } from "@seriousme/openapi-schema-validator";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Fleet, TOKEN } from "../support/fleet.ts";
import { latch } from "../support/latch.ts";
import { linksTo, Sites } from "../support/sites.ts";
import { crawlAll, FAST } from "../support/sources.ts";
import { until } from "../support/until.ts";

const sites = new Sites();
let creel: Fleet;
beforeAll(async () => {
  creel = await Fleet.embedded({ CREEL_API_READ_TOKEN: "reader", CREEL_DRAIN_SECONDS: "600" });
});
afterAll(() => Promise.all([creel.close(), sites.close()]));

function send(method: string, path: string, body?: object | string, headers = {}) {
  return fetch(`${creel.env.CREEL_COORDINATOR_URL}/v1${path}`, {
    method,
    headers: { authorization: `Bearer ${TOKEN}`, ...headers },
    body: typeof body === "object" ? JSON.stringify(body) : body,
  });
}

async function allPages(path: string) {
  const items = [];
  for (let [cursor, pages] = ["", 0]; cursor !== null && pages < 50; pages++) {
    const page = await creel.api(`${path}&cursor=${cursor}`);
    items.push(...page.items);
    cursor = page.next;
  }
  return items;
}

async function heldRun(name: string) {
  const gate = latch();
  const site = await sites.of({ "/": () => gate.passed.then(() => linksTo()) });
  creel.source(name, crawlAll(site.url));
  return gate;
}

describe.concurrent("the API", () => {
  test("describes itself in valid OpenAPI 3.1, to anyone", async () => {
    const document = JSON.parse(await (await send("GET", "/openapi.json", undefined, { authorization: "" })).text());
    const validator = new Validator();
    expect(await validator.validate(document)).toEqual({ valid: true });
    expect(validator.version).toBe("3.1");
    expect(document.paths["/v1/runs"].post.requestBody.content["application/json"].schema.required).toEqual(["source"]);
    expect(document.paths["/v1/runs/{run}"].get.parameters).toMatchObject([{ name: "run", in: "path" }]);
    expect(Object.keys(document.paths).filter((path) => !path.startsWith("/v1/"))).toEqual([]);
  });

  test.each([
    [401, "GET /runs", undefined, { authorization: "" }, /token/],
    [401, "GET /runs", undefined, { authorization: `Bearer ${TOKEN}x` }, /token/],
    [403, "POST /runs", { source: "a" }, { authorization: "Bearer reader" }, /only read/],
    [404, "GET /nothing", undefined, {}, /no GET/],
    [404, "GET /runs/99999", undefined, {}, /no run/],
    [404, "GET /backfills/x", undefined, {}, /no backfill/],
    [405, "DELETE /runs", undefined, {}, /takes POST, GET/],
    [400, "POST /runs", "{", {}, /not JSON/],
    [400, "POST /runs", { sorce: "a" }, {}, /Did you mean "source"/],
    [400, "GET /runs?limit=1001", undefined, {}, /limit/],
    [400, "GET /sources/a/records?cursor=MQ", undefined, {}, /cursor/],
    [400, "POST /runs", { source: "a" }, { "idempotency-key": "k".repeat(256) }, /255/],
    [400, "GET /sources/a/changes/export?since=1&of=2", undefined, {}, /only one of/],
    [400, "POST /domains/no%20host/pause", {}, {}, /a host or a URL/],
    [413, "POST /runs", { source: "a".repeat(2 ** 20) }, {}, /1 MiB/],
  ])("answers %i to %s as a problem", async (status, request, body, headers, detail) => {
    const [method = "", path = ""] = request.split(" ");
    const response = await send(method, path, body, headers);
    expect([response.status, response.headers.get("content-type")]).toEqual([status, "application/problem+json"]);
    expect(await response.json()).toMatchObject({ status, detail: expect.stringMatching(detail) });
  });

  test("lets the read-only token read", async () => {
    expect((await send("GET", "/runs", undefined, { authorization: "Bearer reader" })).status).toBe(200);
  });

  test("is not served beyond loopback without a token", async () => {
    const env = { CREEL_LISTEN: "0.0.0.0:0", CREEL_API_TOKEN: undefined };
    const { status, stderr } = await creel.start(["coordinator"], env).done;
    expect([status, stderr]).toEqual([2, expect.stringContaining("without CREEL_API_TOKEN")]);
  });

  test("starts a run once for a key, also after the run has ended", async () => {
    const gate = await heldRun("keyed");
    const start = (key: string, params = {}) =>
      send("POST", "/runs", { source: "keyed", params }, { "idempotency-key": key });
    expect([(await start("a")).status, (await start("b")).status]).toEqual([201, 200]);
    gate.open();
    const { run } = await creel.ended(JSON.parse(await (await start("a")).text()));
    expect(await (await start("b")).json()).toMatchObject({ run, state: "complete" });
    expect((await start("a", { other: "1" })).status).toBe(422);
    expect((await creel.api("/runs?source=keyed")).items).toHaveLength(1);
  });

  test("streams a run's progress until it ends", async () => {
    const gate = await heldRun("streamed");
    const { run } = await creel.api("/runs", { source: "streamed" });
    const response = await send("GET", `/runs/${run}/events`);
    expect(response.headers.get("content-type")).toBe("text/event-stream");
    gate.open();
    expect(await response.text()).toMatch(/^(event: progress\ndata: .*\n\n)+event: end\ndata: .*"complete".*\n\n$/);
  });

  test("pages records, versions, changes and runs, and says what was pruned", async () => {
    const long = "x".repeat(300);
    let items = ["b", "a/1?", `${long}1`, `${long}2`, "c"].map((id) => ({ id, n: 1 }));
    const site = await sites.of({ "/": () => JSON.stringify(items) });
    const first = await creel.crawl(
      "paged",
      `start: ["${site.url}"], ${FAST}, handlers: { parse(page, { emit }) {
        for (const item of page.json()) emit(item.id === "c" ? "other" : "item", item); } }`,
    );
    items = [{ id: "a/1?", n: 2 }, ...items.slice(2)];
    const second = await creel.crawl("paged");
    items = [...items, { id: "d", n: 1 }];
    await creel.crawl("paged");

    const ids = async (query: string) =>
      (await allPages(`/sources/paged/records?limit=1${query}`)).map(({ id }) => id[0]);
    expect(await ids("")).toEqual(["a", "d", "x", "x", "c"]);
    expect(await ids("&kind=item&latest=true")).toEqual(["a", "b", "d", "x", "x"]);
    const record = await creel.api("/sources/paged/record?kind=item&id=a%2F1%3F&limit=1");
    expect(record).toMatchObject({ data: { n: 2 }, provenance: { url: `${site.url}/` } });
    expect(record.versions.items).toMatchObject([{ firstRun: second.run, released: true }]);
    const older = await creel.api(`/sources/paged/record?kind=item&id=a%2F1%3F&cursor=${record.versions.next}`);
    expect(older.versions.items).toMatchObject([{ data: { n: 1 }, released: false }]);

    const changes = async (query: string) =>
      (await allPages(`/sources/paged/changes?limit=1${query}`)).map(({ change, id }) => `${change} ${id}`).sort();
    expect(await changes("")).toEqual(["added d"]);
    expect(await changes(`&run=${second.run}`)).toEqual(["changed a/1?", "removed b"]);
    expect(await changes(`&since=${first.run}`)).toEqual(["added d", "changed a/1?", "removed b"]);

    const history = await allPages("/runs?source=paged&limit=2");
    await creel.api("/prune", { source: "paged", keep: 1 });
    const [, , pruned] = await creel.lines(["runs", "paged"]);
    expect(pruned).toMatchObject({
      ...history[2],
      notes: [expect.stringMatching(/pruned/)],
      prunedAt: expect.any(String),
    });
    await expect(creel.failures(first)).rejects.toThrow(/was pruned/);
  });

  test("groups failures, and lists those of one cause", async () => {
    const site = await sites.of({
      "/": linksTo("/a", "/b", "/bad", "/odd"),
      "/bad": "",
      "/odd": "",
      "*": { status: 500 },
    });
    const { run } = await creel.crawl(
      "grouped",
      `start: ["${site.url}"], ${FAST}, retries: 0, records: { item: { schema: z.object({ id: z.string() }) } },
      handlers: { parse(page, { emit, follow }) {
        if (page.url.endsWith("bad")) throw new Error("no price");
        if (page.url.endsWith("odd")) emit("item", { id: 1 });
        follow(page.links());
      } }`,
    );
    const { items: groups } = await creel.api(`/runs/${run}/failures/groups`);
    expect(groups).toMatchObject([
      { stage: "fetch", count: 2 },
      { stage: "parse", count: 1, example: { url: `${site.url}/bad`, reason: expect.stringContaining("no price") } },
      { stage: "validate", count: 1, example: { url: `${site.url}/odd` } },
    ]);
    for (const { stage, cause, count } of groups)
      expect(await allPages(`/runs/${run}/failures?limit=1&cause=${cause}`)).toMatchObject(
        Array(count).fill({ stage }),
      );
  });

  test("lists sources with their schedules, and the files that do not load", async () => {
    creel.source("yearly", crawlAll("http://127.0.0.1:1", 'schedule: { cron: "0 3 1 7 *", timeZone: "Asia/Tokyo" }'));
    const file = creel.source("wrong", crawlAll("http://127.0.0.1:1", 'schedule: "daily"'));
    const yearly = await until("the schedule", async () =>
      (await allPages("/sources?limit=2")).find(({ name, schedules }) => name === "yearly" && schedules.length),
    );
    expect(yearly).toMatchObject({ latestRun: null, schedules: [{ nextAt: expect.stringContaining("06-30T18:00") }] });
    expect((await creel.api("/sources")).problems).toEqual([{ file, problem: expect.stringMatching(/not a cron/) }]);
  });

  test("leaves an ended run ended where a retry has nothing to do", async () => {
    const site = await sites.of({ "/": linksTo() });
    const report = await creel.crawl("idle", crawlAll(site.url));
    expect(await creel.api(`/runs/${report.run}/retry`, {})).toEqual(report);
  });

  test("sees a run through after the command that started it was interrupted", async () => {
    const gate = await heldRun("guest");
    const env = { CREEL_COORDINATOR_URL: undefined, CREEL_ALLOW_NETWORKS: "127.0.0.0/8" };
    const guest = creel.start(["run", "guest"], env);
    await until("the run", () => guest.stderr.includes("running"));
    expect((await guest.kill("SIGINT")).status).toBe(130);
    gate.open();
    expect((await creel.ended((await creel.api("/runs?source=guest")).items[0])).state).toBe("complete");
  });
});

test("an event stream does not hold up a drain, and the next coordinator waits for the directory", async () => {
  const site = await sites.of({});
  creel.source("drained", crawlAll(site.url));
  await creel.api(`/domains/${encodeURIComponent(site.url)}/pause`, {});
  const { run } = await creel.api("/runs", { source: "drained" });
  const response = await send("GET", `/runs/${run}/events`);
  const next = creel.start(["coordinator"], creel.serviceEnv);
  await until("the wait", () => next.stderr.includes("Waiting for another"));
  expect((await creel.members[0]?.running.kill("SIGTERM"))?.status).toBe(0);
  expect(await response.text()).not.toContain("event: end");
  await until("the next coordinator", () => next.stderr.includes("Ready"));
});
