import { cpSync, readdirSync, renameSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { escapeUTF8 } from "entities";
import sqlite from "node-sqlite3-wasm";
import pg from "pg";
import { extract } from "tar/extract";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { sha256 } from "../../libs/util/digest.ts";
import { ROOT, Workspace } from "../support/creel.ts";
import { Fleet } from "../support/fleet.ts";
import { onBothSides } from "../support/side.ts";
import { linksTo, pathsOf, Sites } from "../support/sites.ts";
import { crawlAll, FAST } from "../support/sources.ts";
import { until } from "../support/until.ts";

const KEY = "k3y/with+odd &chärs";
const SECRETS = { KEY, PIN: "x7&q", WORD: "合言葉はひらけごまです" };
const PRUNE_ALL = ["prune", "--keep", "1", "--grace", "0"];

const sites = new Sites();
afterAll(() => sites.close());

const json = (body: string) => ({ headers: { "content-type": "application/json" }, body });
const changingSite = () =>
  sites.of({
    "/": ({ hits }) => `<title>day ${hits}</title><!-- ${hits} -->${linksTo("/list")}`,
    "/list": ({ hits }) => `<!-- ${hits} -->`,
  });

/** It gives no record, which would keep its page's body from a prune. */
const linksOnly = ({ url }) =>
  `start: "${url}", ${FAST}, handlers: { parse(page, { follow }) { follow(page.links()); } }`;

function workspace(): Workspace {
  const creel = new Workspace();
  onTestFinished(() => creel.close());
  return creel;
}

/** Gives the segments, aged past the hour in which a fetcher may still commit one. */
function agedSegments({ dir }: Workspace): string[] {
  const store = join(dir, ".creel/store");
  const names = readdirSync(store, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".warc.gz"));
  for (const name of names) utimesSync(join(store, name), 0, 0);
  return names.sort();
}

test("a dry run foretells a prune, and a new ledger deletes nothing until it is told to", async () => {
  const creel = workspace();
  const file = creel.source("days", linksOnly(await changingSite()));
  for (const _day of [1, 2]) await creel.json(["run", file]);
  creel.write(".creel/store/2020-01-01/00/orphan.warc.gz", "");
  const before = agedSegments(creel);
  const forecast = await creel.json([...PRUNE_ALL, "--dry-run"]);
  expect(agedSegments(creel)).toEqual(before);
  expect(await creel.json(PRUNE_ALL)).toEqual(forecast);
  const kept = agedSegments(creel);
  expect(forecast).toMatchObject({ runs: 1, segmentsDeleted: before.length - kept.length });
  expect(forecast.segmentsDeleted).toBeGreaterThan(1);

  rmSync(join(creel.dir, ".creel/ledger"), { recursive: true });
  for (const command of [PRUNE_ALL, ["run", file]]) {
    const { status, stderr } = await creel.run(...command);
    expect([status === 0, stderr]).toEqual([false, expect.stringMatching(/another ledger.*creel adopt-store/s)]);
  }
  expect(await creel.json(["adopt-store"])).toEqual({ adopted: true });
  expect((await creel.json(PRUNE_ALL)).notes).toEqual([expect.stringContaining(`${kept.length} segment(s)`)]);
  expect(agedSegments(creel)).toEqual(kept);
  await creel.json([...PRUNE_ALL, "--unknown"]);
  expect(agedSegments(creel)).toEqual([]);
});

test("a store of format 1 waits for its own ledger, and goes with it when the folder is copied", async () => {
  const creel = workspace();
  await extract({ file: join(ROOT, "test/formats/format-1.tgz"), cwd: creel.dir });
  const [ledger, aside] = [join(creel.dir, ".creel/ledger"), join(creel.dir, "aside")];
  const before = agedSegments(creel);
  renameSync(ledger, aside);
  expect((await creel.run(...PRUNE_ALL)).stderr).toContain("another ledger");
  expect(agedSegments(creel)).toEqual(before);
  rmSync(ledger, { recursive: true });
  renameSync(aside, ledger);
  expect((await creel.json(PRUNE_ALL)).notes).toEqual([]);
  cpSync(join(creel.dir, ".creel"), aside, { recursive: true });
  creel.env.CREEL_DATA_DIR = aside;
  expect(await creel.json(["adopt-store"])).toEqual({ adopted: false });
});

test("on a fleet, another database is refused, and a copy deletes no segment until it adopts the store", async () => {
  const creel = await Fleet.start();
  onTestFinished(() => creel.close());
  const source = linksOnly(await changingSite());
  for (const _day of [1, 2]) await creel.crawl("days", source);
  await Promise.all(creel.members.map(({ running }) => running.kill()));

  const otherDatabase = await creel.servers.postgres.createDatabase();
  const staging = { ...creel.serviceEnv, CREEL_COORDINATOR_URL: undefined, CREEL_DATABASE_URL: otherDatabase };
  const refused = ["parser", "coordinator"].map((role) => creel.start([role], staging));
  for (const service of refused) await until("a refusal", () => service.stderr.includes("another ledger"));
  expect((await fetch(`${refused[1].url}/readyz`)).status).toBe(503);
  creel.env.CREEL_COORDINATOR_URL = refused[1].url;
  for (const path of ["/prune", "/runs"]) await expect(creel.api(path, {})).rejects.toThrow(/409.*adopt-store/);

  const original = new URL(creel.serviceEnv.CREEL_DATABASE_URL);
  const admin = new pg.Client(otherDatabase);
  await admin.connect();
  const name = original.pathname.slice(1);
  await admin.query(`create database "${name}_copy" template "${name}"`).finally(() => admin.end());
  original.pathname += "_copy";
  await creel.add("coordinator", { CREEL_DATABASE_URL: original.href });
  const prune = () => creel.api("/prune", { keep: 1, grace: "0" });
  expect(await prune()).toMatchObject({ runs: 1, segmentsDeleted: 0, notes: [expect.stringContaining("a copy")] });
  await creel.api("/store/adopt", {});
  expect((await prune()).segmentsDeleted).toBeGreaterThan(0);

  creel.env.CREEL_COORDINATOR_URL = refused[1].url;
  await creel.api("/store/adopt", {});
  await Promise.all(refused.map((service) => service.ready()));
});

test("run --out refuses a database of the user's before it crawls", async () => {
  const [creel, site] = [workspace(), await changingSite()];
  const database = new sqlite.Database(join(creel.dir, "mine.db"));
  database.exec("CREATE TABLE customers (name)");
  database.close();
  const { status, stderr } = await creel.run("run", creel.source("days", crawlAll(site.url)), "--out", "mine.db");
  expect([status, stderr, site.log]).toEqual([2, expect.stringContaining('table "customers"'), []]);
});

test("page.captured has no secret, and keeps long ids apart", async () => {
  const creel = await Fleet.embedded(SECRETS);
  onTestFinished(() => creel.close());
  const site = await sites.of({
    "/": `<meta charset="utf-8"><script>fetch("/api?" + new URLSearchParams(${JSON.stringify({ a: KEY, b: SECRETS.PIN })}))</script>`,
    "/api": json(`{"id":9007199254740993,"key":${JSON.stringify(KEY)}}`),
  });
  await creel.crawl(
    "captured",
    `start: [{ url: "${site.url}/", capture: true }], ${FAST}, headers: { "x-a": secret("KEY"), "x-b": secret("PIN") },
    handlers: { parse(page, { emit }) { emit("call", page.captured[0]); } }`,
  );
  expect((await creel.records("captured"))[0].data).toMatchObject({
    url: `${site.url}/api?a=*secret.KEY*&b=*secret.PIN*`,
    json: { id: "9007199254740993", key: "*secret.KEY*" },
  });
});

onBothSides(
  "safeguards",
  (side) => {
    const EMIT_BODY = `emit("page", { url: page.url, body: page.body, echo: page.headers["x-echo"] })`;
    const bodiesOf = async (name: string) =>
      Object.fromEntries(
        (await side.creel.records(name, "?kind=page")).map(({ data }) => [new URL(data.url).pathname, data]),
      );

    test("an echoed secret is not stored, however it is spelt", async () => {
      const shiftJis = Buffer.from("8d878cbe977482cd82d082e782af82b282dc82c582b7", "hex");
      const site = await side.sites.of({
        "/json": json('["k3y\\/with\\u002Bodd \\u0026ch\\u00e4rs"]'),
        "/html": {
          body: "k3y&#x2F;with&plus;odd &amp;ch&auml;rs",
          headers: { "x-echo": "k3y%2fwith%2Bodd+%26ch%C3%a4rs" },
        },
        "/script": { body: `f("${KEY}")`, headers: { "content-type": "application/javascript" } },
        "/basic": ({ request }) => request.headers.authorization,
        "/literal": ({ request }) => request.headers["x-api-key"],
        "/wide": { body: Buffer.from(`\ufeff<p>${KEY}`, "utf16le") },
        "/japanese": { body: shiftJis, headers: { "content-type": "text/html; charset=shift_jis" } },
      });
      const expected = {
        "/json": { body: '["*secret.KEY*"]' },
        "/html": { body: "*secret.KEY*", echo: "*secret.KEY*" },
        "/script": { body: 'f("*secret.KEY*")' },
        "/basic": { body: "Basic *secret.PIN*" },
        "/literal": { body: "*secret.header_x_api_key*" },
        "/wide": { body: "<p>*secret.KEY*" },
        "/japanese": { body: "*secret.WORD*" },
      };
      await side.creel.crawl(
        "spelt",
        `start: ${JSON.stringify(Object.keys(expected))}.map((path) => "${site.url}" + path + "?w=" + secret("WORD")), ${FAST},
        headers: { "x-key": secret("KEY"), "x-api-key": "written-out", authorization: "Basic ada:" + secret("PIN") },
        handlers: { parse(page, { emit }) { ${EMIT_BODY}; } }`,
      );
      expect(await bodiesOf("spelt")).toMatchObject(expected);
    });

    test("a password that a login sent is concealed in later pages and in text downloads", async () => {
      const site = await side.sites.of({
        "/": "form",
        "/login": "welcome",
        "/account": `<p>${escapeUTF8(KEY)}`,
        "/data.csv": { body: `a,${KEY}\n`, headers: { "content-type": "application/octet-stream" } },
        "/data.bin": { body: `\0${KEY}`, headers: { "content-type": "application/octet-stream" } },
      });
      await side.creel.crawl(
        "login",
        `start: ["${site.url}/"], ${FAST}, handlers: {
          parse(page, { follow }) { follow("/login", { form: { password: secret("key".toUpperCase()) }, handler: "inside" }); },
          inside(page, { follow }) { follow("/account", { handler: "read" }); follow(["/data.csv", "/data.bin"], { download: true }); },
          read(page, { emit }) { ${EMIT_BODY}; } }`,
      );
      expect(await bodiesOf("login")).toMatchObject({ "/account": { body: "<p>*secret.KEY*" } });
      const files = await side.creel.records("login", "?kind=file");
      expect(files.map(({ data }) => data.sha256)).toEqual(
        [`\0${KEY}`, "a,*secret.KEY*\n"].map((text) => sha256(Buffer.from(text))),
      );
    });

    test("a link that repeats a literal key, or has a secret in its cursor, is still followed as it was", async () => {
      const next = `/next?key=written-out&cursor=${Buffer.from(`2:${KEY}`).toString("base64url")}`;
      const site = await side.sites.of({ "/": linksTo(next), "/next": "end" });
      await side.creel.crawl(
        "cursor",
        crawlAll(site.url, 'headers: { "x-key": secret("KEY"), "x-api-key": "written-out" }'),
      );
      expect(pathsOf(site)).toEqual(["/", next]);
      expect(Object.values(await bodiesOf("cursor"))[1].url).toMatch(
        /cursor=.*secret.KEY.*&key=\*secret.header_x_api_key\*/,
      );
    });

    test("long ids stay distinct records, and a misspelt kind is not released", async () => {
      const items = '[{"id":9007199254740992},{"id":9007199254740993}]';
      const site = await side.sites.of({
        "/": json(items),
        "/ld": `<script type="application/ld+json">${items.replace("]", ",]")}</script>`,
      });
      const report = await side.creel.crawl(
        "ids",
        `start: ["${site.url}/", "${site.url}/ld"], ${FAST}, records: { product: { key: "id" } },
        handlers: { parse(page, { emit }) {
          if (page.url.endsWith("ld")) for (const item of page.jsonLd()) emit("linked", item);
          else for (const item of page.json()) { emit("product", item); emit("prodcut", item); }
        } }`,
      );
      expect((await side.creel.records("ids", "?latest=true")).map(({ kind, id }) => `${kind} ${id}`)).toEqual(
        ["linked", "product"].flatMap((kind) => [`${kind} 9007199254740992`, `${kind} 9007199254740993`]),
      );
      expect(JSON.stringify(await side.creel.failures(report))).toContain('Did you mean \\"product\\"');
    });
  },
  SECRETS,
);
