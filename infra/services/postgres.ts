import { randomBytes } from "node:crypto";
import { realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import pg from "pg";
import { requireProgram } from "../programs.ts";
import { namedServer } from "./named-server.ts";
import { LOOPBACK } from "./ports.ts";
import { makeCluster } from "./postgres-cluster.ts";
import { startRelay } from "./relay.ts";
import { startInSandbox, type ThreadPool } from "./sandbox.ts";
import type { Service } from "./service.ts";

// Postgres refuses to run as root.
export const ACCOUNT = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;

export interface PostgresService extends Service {
  /** The URL of a fresh, empty database. */
  createDatabase(): Promise<string>;
}

/** A Postgres whose `url` is an empty UTF-8 database. Its data survives `stop` and `start`, and is synced if `durable`. */
export async function startPostgres({ durable = false } = {}): Promise<PostgresService> {
  const named = namedServer("CREEL_TEST_DATABASE_URL", ["postgres:", "postgresql:"]);
  if (named) return borrowServer(named);
  const service = await startInSandbox("postgres", (sandbox) => setUpCluster(sandbox, durable), ACCOUNT);
  return { ...service, createDatabase: async () => databaseUrl(service.url, await createDatabase(service.url)) };
}

async function setUpCluster(sandbox: ThreadPool, durable: boolean): Promise<string> {
  const initdb = await realpath(requireProgram("initdb"));
  const password = await makeCluster(initdb, sandbox.dir, ACCOUNT);
  const port = await sandbox.port();
  const url = `postgres://creel:${password}@${LOOPBACK}:${port}/postgres`;
  const settings = {
    listen_addresses: LOOPBACK,
    port,
    unix_socket_directories: "",
    fsync: durable,
    max_connections: 300,
  };
  sandbox.daemon({
    command: join(dirname(initdb), "postgres"),
    args: ["-D", "data", ...Object.entries(settings).map(([name, value]) => `--${name}=${value}`)],
    stopSignal: "INT",
    probe: () => execute(url, "select 1"),
  });
  return url;
}

/** Works in databases of its own on a shared server, and drops them at the end. */
async function borrowServer(server: URL): Promise<PostgresService> {
  const first = await createDatabase(server.href);
  const names = [first];
  const relay = await startRelay(server, 5432);
  return {
    ...relay,
    url: databaseUrl(relay.url, first),
    async createDatabase() {
      const name = await createDatabase(server.href);
      names.push(name);
      return databaseUrl(relay.url, name);
    },
    async close() {
      await relay.close();
      for (const name of names.splice(0)) await execute(server.href, `drop database if exists ${name} with (force)`);
    },
  };
}

async function createDatabase(serverUrl: string): Promise<string> {
  const name = `creel_test_${randomBytes(8).toString("hex")}`;
  await execute(serverUrl, `create database ${name} template template0 encoding 'UTF8'`);
  return name;
}

function databaseUrl(serverUrl: string, name: string): string {
  return Object.assign(new URL(serverUrl), { pathname: name }).href;
}

export async function execute(url: string, statement: string): Promise<void> {
  // A connection that breaks also fails the statement.
  const client = new pg.Client(url).on("error", () => {});
  try {
    await client.connect();
    await client.query(statement);
  } finally {
    await client.end();
  }
}
