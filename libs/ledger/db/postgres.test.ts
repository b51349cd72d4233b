import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, type TestContext, test } from "vitest";
import { OWNS_POSTGRES } from "../../../infra/services/named-server.ts";
import { startPgBouncer } from "../../../infra/services/pgbouncer.ts";
import { execute } from "../../../infra/services/postgres.ts";
import { type Standby, startStandby } from "../../../infra/services/postgres-standby.ts";
import { startRelay } from "../../../infra/services/relay.ts";
import { commitPage, fetchAll, linkTo, runOf } from "../../../test/support/frontier.ts";
import { type PostgresService, startPostgres } from "../../../test/support/services.ts";
import { until } from "../../../test/support/until.ts";
import { emptyResult } from "../../model/results.ts";
import { KnownLinks } from "../../pipeline/parse/known-links.ts";
import { ServiceError } from "../../util/errors.ts";
import { databaseId } from "./identity.ts";
import { checkLedger, migrate } from "./migrate.ts";
import { isRefusedWrite } from "./pool.ts";
import { openPostgres } from "./postgres.ts";
import { sql } from "./sql.ts";

let postgres: PostgresService;
beforeAll(async () => {
  postgres = await startPostgres();
  await execute(postgres.url, "create table notes (note integer check (note > 0))");
});
afterAll(() => postgres.close());

function closing<Thing extends { close(): Promise<void> }>({ onTestFinished }: TestContext, thing: Thing): Thing {
  onTestFinished(() => thing.close());
  return thing;
}

/** A ledger on `url` by way of a relay, and with a `mode` of a PgBouncer before that. */
async function reach(context: TestContext, mode: string, url = postgres.url, poolSize = 20) {
  const relay = closing(context, await startRelay(new URL(url), 5432));
  const settings = { pool_mode: mode, default_pool_size: poolSize };
  const front = mode === "direct" ? relay : closing(context, await startPgBouncer(relay.url, settings));
  return { relay, front, ledger: closing(context, openPostgres(front.url)) };
}

const note = (value = 1) => sql`insert into notes values (${value})`;
const several = <Result>(count: number, work: (index: number) => Promise<Result>) =>
  Promise.all(Array.from({ length: count }, (_, index) => work(index)));
const SESSION = sql`
  select current_setting('enable_bitmapscan') as bitmaps, current_setting('idle_in_transaction_session_timeout') as idle,
    exists (select from pg_prepared_statements) as prepared where ${1} > 0`;

describe.concurrent.each(["direct", "session", "transaction"])("a %s connection", (mode) => {
  test("has its settings, and prepares statements only if it is direct", async (context) => {
    const { ledger } = await reach(context, mode);
    const wanted = [{ bitmaps: "off", idle: "5s", prepared: mode === "direct" }];
    context.expect(await ledger.rows(SESSION)).toEqual(wanted);
    context.expect(await ledger.transaction((transaction) => transaction.rows(SESSION))).toEqual(wanted);
    context.expect(isRefusedWrite(await ledger.rows(note(-1)).catch((error) => error))).toBe(true);
    context.expect(await ledger.rows(SESSION)).toEqual(wanted);
  });

  test("waits for a long statement", async (context) => {
    const { ledger } = await reach(context, mode);
    context.expect(await ledger.rows(sql`select 1 as done from pg_sleep(7)`)).toEqual([{ done: 1 }]);
  });

  test("is given up when it goes silent, with those that were open beside it", async (context) => {
    const { front } = await reach(context, mode);
    const relay = closing(context, await startRelay(new URL(front.url), 5432));
    const ledger = closing(context, openPostgres(relay.url));
    await several(3, () => ledger.rows(sql`select pg_sleep(0.1)`));
    relay.silence();
    await context.expect(ledger.rows(note())).rejects.toThrow(/Cannot use Postgres.*does not answer/);
    await several(3, () => ledger.rows(note()));
  });
});

test.concurrent("a session that is ended as it begins is an outage, and no uncaught error", async (context) => {
  const url = new URL(postgres.url);
  const upstream = { host: url.hostname, port: Number(url.port || 5432) };
  // It passes on the end of the server's greeting only together with its goodbye.
  const relay = createServer((client) => {
    const server = connect(upstream);
    const held: Buffer[] = [];
    client.pipe(server);
    server.on("data", (chunk) => {
      const keyAt = chunk.indexOf("K\0\0\0\x0c");
      if (keyAt >= 0) void execute(postgres.url, `select pg_terminate_backend(${chunk.readInt32BE(keyAt + 5)})`);
      if (keyAt >= 0 || held.length > 0) held.push(chunk);
      else client.write(chunk);
    });
    server.on("end", () => client.end(Buffer.concat(held)));
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  context.onTestFinished(() => void relay.close());
  url.host = `127.0.0.1:${(relay.address() as { port: number }).port}`;
  await context.expect(closing(context, openPostgres(url.href)).rows(note())).rejects.toThrow(ServiceError);
});

test.concurrent("a server that is out of reach altogether is an outage, and is used again", async (context) => {
  const { ledger, relay } = await reach(context, "direct");
  await ledger.rows(note());
  relay.isBlackHole = true;
  relay.silence();
  await context.expect(ledger.rows(note())).rejects.toThrow("does not answer");
  relay.isBlackHole = false;
  await ledger.rows(note());
});

test.concurrent("clients share two sessions in transaction mode, and leave nothing in them", async (context) => {
  const { expect } = context;
  const { ledger, front } = await reach(context, "transaction", await postgres.createDatabase(), 2);
  await migrate(ledger);
  const run = await runOf(ledger, "pooled", ["http://a.example/"]);
  const [page] = await fetchAll(ledger, run, "a.example");
  await commitPage(ledger, run, page, ["http://a.example/next"]);
  expect(await fetchAll(ledger, run, "a.example")).toMatchObject([{ url: "http://a.example/next" }]);

  let streamed = 0;
  for await (const rows of ledger.stream(sql`select generate_series(1, ${1200}::integer)`)) {
    streamed += rows.length;
    const answers = await several(12, (index) => ledger.rows(sql`select ${index}::integer as own`));
    expect(answers.flat().map(({ own }) => own)).toEqual([...Array(12).keys()]);
    const holding = sql`select from pg_stat_activity
      where datname = current_database() and application_name = 'creel' and backend_xmin is not null and pid <> pg_backend_pid()`;
    expect(await ledger.rows(holding)).toEqual([]);
  }
  expect(streamed).toBe(1200);
  for await (const _ of ledger.stream(sql`select generate_series(1, 1200)`)) break;
  await expect(ledger.stream(sql`select 1 / generate_series(-1, 1)`).next()).rejects.toThrow("division by zero");

  const findLeftovers = `select pg_sleep(0.3); do $$ begin
    assert not exists (select from pg_cursors) and not exists (select from pg_prepared_statements)
      and not exists (select from pg_settings where source = 'session' and name <> 'application_name'); end $$`;
  await several(2, () => execute(front.url, findLeftovers));
});

test.concurrent("a connection that turns read-only is replaced, though it only reads", async (context) => {
  const { ledger } = await reach(context, "direct");
  await ledger.rows(sql`set default_transaction_read_only = on`);
  await until("the refusal", () => ledger.rows(sql`select`).then(() => sleep(200), Boolean));
  await ledger.rows(note());
  await ledger.rows(sql`set default_transaction_read_only = on`);
  await context.expect(ledger.rows(note())).rejects.toThrow(/read-only.*failover/);
  await ledger.rows(note());
});

describe.runIf(OWNS_POSTGRES)("with a standby", () => {
  let standby: Standby;
  let run: Awaited<ReturnType<typeof runOf>>;
  beforeAll(async () => {
    const ledger = openPostgres(postgres.url);
    await migrate(ledger);
    run = await runOf(ledger, "failover", ["http://a.example/"]);
    await ledger.close();
    standby = await startStandby(postgres.url);
  });
  afterAll(() => standby.close());

  test.for(["direct", "transaction"])("a %s connection finds its way back to the primary", async (mode, context) => {
    const { ledger, relay } = await reach(context, mode);
    await ledger.rows(note());
    relay.target = new URL(standby.url);
    relay.cut();
    await until("a refusal", () => checkLedger(ledger).catch((error) => /read-only/.test(error.message)));
    await several(4, () => context.expect(ledger.rows(note())).rejects.toThrow(ServiceError));
    relay.target = new URL(postgres.url);
    await until("a write", () => several(4, () => ledger.rows(note())), 10_000);
  });

  test("that takes over without the last commits, a parser forgets the links that it knew", async (context) => {
    const { ledger, relay } = await reach(context, "direct");
    const known = new KnownLinks(ledger);
    const next = "http://a.example/next";
    const [claim] = await fetchAll(ledger, run, "a.example");
    const linksToTell = () =>
      known.withoutKnown(run, { claim, result: { ...emptyResult(), links: [linkTo(next)] } }).result.links;
    linksToTell();
    known.learn(run, await commitPage(ledger, run, claim, [next]));
    context.expect(linksToTell()).toEqual([]);

    await standby.promote();
    relay.target = new URL(standby.url);
    relay.cut();
    const again = await until("the page to be claimed again", () => fetchAll(ledger, run, "a.example"));
    context.expect(again).toMatchObject([{ url: "http://a.example/" }]);
    context.expect(linksToTell()).toHaveLength(1);
  });

  test("TLS is checked against a private authority", async (context) => {
    const isEncrypted = (query: string) =>
      closing(context, openPostgres(`${standby.url}?${query}`)).rows(
        sql`select ssl from pg_stat_ssl where pid = pg_backend_pid()`,
      );
    context.expect(await isEncrypted(`sslmode=verify-full&sslrootcert=${standby.authority}`)).toEqual([{ ssl: true }]);
    await context.expect(isEncrypted("sslmode=require")).rejects.toThrow(/certificate.*sslrootcert=FILE/);
    await context.expect(isEncrypted("sslrootcert=/no/such.pem")).rejects.toThrow(/such.pem.*CREEL_DATABASE_URL/);
  });
});

test.runIf(OWNS_POSTGRES)("a plain user is told what privilege it lacks, and needs no other", async (context) => {
  const url = await postgres.createDatabase();
  await execute(url, "create user team password 'team'; revoke create on schema public from public");
  const ledger = closing(
    context,
    openPostgres(Object.assign(new URL(url), { username: "team", password: "team" }).href),
  );
  await context.expect(migrate(ledger)).rejects.toThrow(/permission denied for schema public.*USAGE and CREATE/);
  await execute(url, "grant usage, create on schema public to team");
  await migrate(ledger);
  context.expect(await databaseId(ledger)).toMatch(/^\d+\/\d+$/);
});
