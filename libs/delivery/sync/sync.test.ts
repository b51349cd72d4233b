import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import Sqlite from "libsql";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { latch } from "../../../test/support/latch.ts";
import { type PostgresService, startPostgres } from "../../../test/support/services.ts";
import { record } from "../export/test-records.ts";
import { type SyncOptions, sync } from "./sync.ts";

const folder = mkdtempSync(join(tmpdir(), "creel-sync-"));
let postgres: PostgresService;
let databases = 0;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.close().then(() => rmSync(folder, { recursive: true })));

async function inPostgres() {
  const schema = `s${++databases}`;
  const to = `${postgres.url}${postgres.url.includes("?") ? "&" : "?"}options=-csearch_path%3D${schema}`;
  const query = async (sql: string) => {
    const client = new pg.Client(to);
    await client.connect();
    return (await client.query(sql).finally(() => client.end())).rows;
  };
  await query(`create schema ${schema}`);
  const typesOf = (table: string) =>
    query(`select column_name as name, data_type as type from information_schema.columns
      where (table_schema, table_name) = ('${schema}', '${table}') order by ordinal_position`);
  return { to, query, typesOf };
}

async function inSqlite() {
  const to = join(folder, `${++databases}.db`);
  const query = async (sql: string) => {
    const database = new Sqlite(to);
    return sql.startsWith("select") ? database.prepare(sql).all() : void database.exec(sql);
  };
  return { to, query, typesOf: (table: string) => query(`select name, type from pragma_table_info('${table}')`) };
}

/** A source whose releases are given as all their records. */
class Releases {
  readonly #all = [];

  add(...records): this {
    this.#all.push(records);
    return this;
  }

  readonly delta = async (after: string | undefined) => {
    const [was, now] = [after ? this.#all[Number(after) - 1] : [], this.#all.at(-1)];
    const texts = new Set(was.map((row) => JSON.stringify(row)));
    const gone = was.filter((row) => !now.some(({ kind, id }) => kind === row.kind && id === row.id));
    const rows = [
      ...now.filter((row) => !texts.has(JSON.stringify(row))),
      ...gone.map((row) => ({ ...row, data: null, provenance: null })),
    ];
    return { cursor: String(this.#all.length), run: "1", isWhole: !after, rows: Readable.from(rows) };
  };

  syncTo(to: string, options: Partial<SyncOptions> = {}) {
    return sync(this.delta, { source: "shop", to, ...options });
  }
}

describe.each([
  { name: "Postgres", open: inPostgres, types: ["text", "bigint", "double precision", "boolean", "jsonb"] },
  { name: "SQLite", open: inSqlite, types: ["TEXT", "INTEGER", "REAL", "BOOLEAN", "TEXT"] },
])("a sync to $name", ({ name, open, types }) => {
  const isPostgres = name === "Postgres";

  test("writes only what changed, adds columns, and leaves the user's own alone", async () => {
    const { to, query, typesOf } = await open();
    const typed = record("a", { text: "007", whole: 2 ** 53 - 1, share: 0.1, flag: true, list: ["x"] });
    const releases = new Releases().add(typed, record("b", {}), record("c", {}));
    expect(await releases.syncTo(to)).toMatchObject({ written: 3, reloaded: true, tables: { product: "product" } });
    expect((await typesOf("product")).slice(2, 7).map(({ type }) => type)).toEqual(types);
    expect(
      await query("select text, cast(whole as text) as whole, share, flag, list from product order by id limit 2"),
    ).toEqual([
      { text: "007", whole: "9007199254740991", share: 0.1, flag: isPostgres || 1, list: isPostgres ? ["x"] : '["x"]' },
      { text: null, whole: null, share: null, flag: null, list: null },
    ]);
    await query("alter table product add note text; update product set note = 'mine'");

    releases.add(typed, record("b", { note: "theirs" }), record("r", { stars: 5 }, { kind: "review" }));
    expect(await releases.syncTo(to)).toMatchObject({ written: 2, removed: 1, reloaded: false });
    expect(await releases.syncTo(to)).toMatchObject({ written: 0, removed: 0, reloaded: false });
    await query("insert into product (id) values ('stray')");
    expect(await releases.syncTo(to, { reload: true })).toMatchObject({ written: 3, removed: 1 });
    expect(await query("select id, note, data_note from product order by id")).toEqual([
      { id: "a", note: "mine", data_note: null },
      { id: "b", note: "mine", data_note: "theirs" },
    ]);
    await query("drop table review");
    await releases.syncTo(to);
    expect(await query("select id from review")).toEqual([{ id: "r" }]);
  });

  test("follows a field whose type changes", async () => {
    const { to, query, typesOf } = await open();
    const releases = new Releases();
    const typeAfter = async (...values: unknown[]) => {
      await releases.add(...values.map((price, index) => record(`p${index}`, { price }))).syncTo(to);
      const rows = await query("select cast(price as text) as price from product order by id");
      return [(await typesOf("product"))[2].type, ...rows.map(({ price }) => price)];
    };
    const [text, integer, double, , json] = types;
    expect(await typeAfter(null, null)).toEqual([text, null, null]);
    await query("create index by_price on product (price)");
    expect(await typeAfter(1, null)).toEqual([integer, "1", null]);
    expect(await typeAfter(1, 2.5)).toEqual([double, isPostgres ? "1" : "1.0", "2.5"]);
    expect(await typeAfter(1, "on request")).toEqual([json, "1", '"on request"']);
    await releases.add(record("p0", { price: "010" })).syncTo(to, { reload: true });
    expect(await typeAfter("010", "free")).toEqual([text, "010", "free"]);
  });

  test("takes any name and value as data", async () => {
    const { to, query } = await open();
    const long = "é".repeat(40);
    const names = [
      '"); drop table x; --',
      "$1",
      "?",
      "",
      "id",
      "ID",
      "Name",
      "name",
      "xmin",
      "provenance_url",
      `${long}1`,
      `${long}2`,
      "__proto__",
    ];
    const data = Object.fromEntries(names.map((field, index) => [field, `'${index}"; $2 \\`]));
    const longId = Array.from({ length: 2000 }, (_, index) => (index ** 3).toString(36)).join("");
    const kinds = ["product", "Product", "creel_sync", "creel_sync_seen", "sqlite_master", `${long}1`, `${long}2`];
    const releases = new Releases().add(...kinds.map((kind) => record("'", data, { kind })));
    await releases.syncTo(to);
    releases.add(...kinds.map((kind) => record(longId, { ...data, NAME: "late" }, { kind })));
    await releases.syncTo(to);
    const { tables } = await releases.syncTo(to, { reload: true });
    expect(new Set(Object.values(tables).map((table) => table.toLowerCase())).size).toBe(kinds.length);
    for (const kind of kinds) {
      const rows = await query(`select *, "__proto__" as proto from "${tables[kind]}"`);
      expect(rows).toMatchObject([{ kind, id: longId, Name: data.Name, data_name: data.name, data_NAME_2: "late" }]);
      expect(Object.values(rows[0])).toEqual(expect.arrayContaining(Object.values(data)));
    }
  });

  test("touches no table that it did not make", async () => {
    const { to, query } = await open();
    const releases = new Releases().add(record("a", {}, { kind: "brand" }), record("a", {}));
    await query("create table product (id text primary key); insert into product values ('mine')");
    await expect(releases.syncTo(to)).rejects.toThrow(/"product" that this sync did not make/);
    await expect(query("select * from brand")).rejects.toThrow();
    await releases.syncTo(to, { prefix: "shop_" });
    await expect(releases.syncTo(to, { source: "other", prefix: "shop_" })).rejects.toThrow(/did not make/);
    await query("drop table shop_brand; create table shop_brand (id text primary key)");
    await expect(releases.syncTo(to, { prefix: "shop_", reload: true })).rejects.toThrow(/did not make/);
    expect(await query("select * from product")).toEqual([{ id: "mine" }]);
  });

  test("one that fails midway changes nothing, and of two at once the second waits", async () => {
    const { to, query } = await open();
    const releases = new Releases().add(record("a", { price: 1 }));
    await releases.syncTo(to);
    releases.add(record("a", { price: 2 }), record("z", { price: 2 }));
    await query("create unique index one_a_price on product (price)");
    await expect(releases.syncTo(to)).rejects.toThrow(/Cannot sync.*unique/i);
    expect(await query("select cursor, id, cast(price as text) as price from creel_sync, product")).toEqual([
      { cursor: "1", id: "a", price: "1" },
    ]);
    await query("drop index one_a_price");

    const [reading, waiting] = [latch(), latch()];
    const slowly = async (after: string | undefined) => {
      reading.open();
      await waiting.passed;
      return releases.delta(after);
    };
    const first = sync(slowly, { source: "shop", to });
    await reading.passed;
    const results = await Promise.all([first, releases.syncTo(to, { onWait: waiting.open })]);
    expect(results.map(({ written }) => written)).toEqual([2, 0]);
  });
});

test.each(["mysql://me:hunter2@db/x", "host=db password=hunter2", "postgres://me:hunter2#@:x/", ""])(
  "%j is no database",
  async (to) => {
    await expect(new Releases().syncTo(to)).rejects.toThrow(/^(?!.*hunter2).*postgres:\/\//);
  },
);
