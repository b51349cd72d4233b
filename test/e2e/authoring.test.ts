import { readdirSync, writeFileSync } from "node:fs";
import { afterAll, describe, expect, test } from "vitest";
import { checkFixtures, runHandler } from "../../libs/tools/testing.ts";
import { Workspace } from "../support/creel.ts";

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
