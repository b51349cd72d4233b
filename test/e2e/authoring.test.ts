import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { checkFixtures, runHandler } from "../../libs/tools/testing.ts";
import { RedesignedShop, SOURCE } from "../redesigns/shop.ts";
import { Workspace } from "../support/creel.ts";
import { type Fleet, SIDES } from "../support/fleet.ts";

const shop = new RedesignedShop(1);

describe.each(SIDES)("$side", ({ start }) => {
  let fleet: Fleet;
  let file: string;
  let site: string;
  let isRedesigned = false;
  const server = createServer((request, response) => {
    const page = shop
      .pages(isRedesigned && request.url.startsWith("/product"))
      .find(({ path }) => path === request.url);
    response
      .writeHead(page ? 200 : 404, { "content-type": "text/html", "x-auth-token": "hunter2hunter2" })
      .end(page?.html);
  });
  beforeAll(async () => {
    await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
    site = `http://127.0.0.1:${server.address().port}`;
    fleet = await start();
    file = fleet.write("sources/shop.ts", SOURCE);
    await fleet.crawl("shop", undefined, { site, api_key: "hunter2hunter2" });
  }, 120_000);
  afterAll(async () => {
    server.close();
    await fleet.close();
  });

  test("saves fixtures, which hold no credential and no path", async () => {
    const { folder, saved } = await fleet.json(["test", file, "--save"]);
    expect(saved.map((name) => name.split("-")[0])).toEqual([
      "parse",
      "parse",
      "parse",
      "product",
      "product",
      "product",
    ]);
    const all = readdirSync(join(fleet.dir, folder)).map((name) => readFileSync(join(fleet.dir, folder, name), "utf8"));
    expect(all.join()).toContain('"sku": "SK-1000"');
    expect(all.join()).not.toMatch(new RegExp(`hunter2|${fleet.dir}`));
    expect(await checkFixtures(file)).toEqual([]);
  });

  test("repairs the source, and leaves the records until a reparse", async () => {
    isRedesigned = true;
    const released = await fleet.records("shop");
    expect(await fleet.crawl("shop", undefined, { site, api_key: "hunter2hunter2" })).toMatchObject({
      state: "incomplete",
    });
    const shown = await fleet.run("repair", file);
    expect(shown).toMatchObject({ status: 0, stdout: expect.stringContaining("-const PRICE = '.price';") });
    expect(readFileSync(file, "utf8")).toBe(SOURCE);

    const applied = await fleet.run("repair", file, "--apply", "--json");
    expect(JSON.parse(applied.stdout)).toMatchObject({ applied: true, after: { rejected: 0 } });
    expect(applied).toMatchObject({ status: 0, stderr: expect.stringMatching(/shop\.fixtures, and .* --save/) });
    expect(await fleet.records("shop")).toEqual(released);
    await fleet.json(["reparse", file]);
    const truth = shop.pages(true).flatMap(({ handler, records }) => (handler === "product" ? records : []));
    expect((await fleet.records("shop", "?kind=product")).map(({ data }) => data)).toEqual(truth);
  }, 120_000);
});

describe("with no data directory", () => {
  const workspace = new Workspace();
  afterAll(() => workspace.close());
  const write = (extra = "") =>
    workspace.source(
      "lines",
      `start: ["https://a.example/"], handlers: { parse(page, { emit, follow }) {
        emit("text", { id: 1, first: page.body.split("\\n")[0]${extra} });
        follow(page.links());
      } }`,
    );

  test("says how to get fixtures where there are none", async () => {
    expect(await workspace.run("test", write())).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("--save"),
    });
  });

  test("reads a CRLF checkout, names the field that differs, and accepts it on request", async () => {
    const expected = { records: [{ kind: "text", id: "1", data: { id: 1, first: "one" } }], requests: [] };
    const response = { url: "https://a.example/", status: 200, headers: {}, fetchedAt: "2026-01-01T00:00:00Z" };
    const json = JSON.stringify({ ...response, handler: "parse", body: "a.body", lineEnds: "lf", expected }, null, 2);
    const fixture = workspace.write("sources/lines.fixtures/a.fixture.json", `\ufeff${json.replaceAll("\n", "\r\n")}`);
    workspace.write("sources/lines.fixtures/a.body", "one\r\ntwo\r\n");
    expect(await checkFixtures(write())).toEqual([]);

    const file = write(".toUpperCase()");
    const stdout = expect.stringContaining('text 1.first: expected "one", got "ONE"');
    expect(await workspace.run("test", file)).toMatchObject({ status: 3, stdout });
    await workspace.json(["test", file, "--update"]);
    expect(await checkFixtures(file)).toEqual([]);
    expect(readdirSync(workspace.dir)).toEqual(["sources"]);

    writeFileSync(fixture, "{");
    await expect(checkFixtures(file)).rejects.toThrow(/Cannot read the fixture .*a\.fixture\.json/);
  });

  test("runs a handler on a string", async () => {
    expect(await runHandler(write(), 'é\n<a href="/b">', { url: "https://a.example/" })).toEqual({
      records: [{ kind: "text", id: "1", data: { id: 1, first: "é" } }],
      requests: [{ url: "https://a.example/b", handler: "parse" }],
      rejected: [],
    });
    await expect(runHandler(write(), "", { handler: "prase" })).rejects.toThrow('Did you mean "parse"?');
  });
});
