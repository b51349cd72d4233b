import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { requireProgram } from "../programs.ts";
import { LOOPBACK } from "./ports.ts";
import { ACCOUNT, execute } from "./postgres.ts";
import { startInSandbox } from "./sandbox.ts";
import type { Service } from "./service.ts";

/** A PgBouncer in front of a database, for its user. It has its own defaults, but for `settings`. */
export function startPgBouncer(databaseUrl: string, settings: Record<string, string | number>): Promise<Service> {
  const { hostname, port, username, password } = new URL(databaseUrl);
  return startInSandbox(
    "pgbouncer",
    async (sandbox) => {
      const ownPort = await sandbox.port();
      const url = Object.assign(new URL(databaseUrl), { host: `${LOOPBACK}:${ownPort}`, search: "" }).href;
      const all = { listen_addr: LOOPBACK, listen_port: ownPort, unix_socket_dir: "", auth_file: "users", ...settings };
      const lines = Object.entries(all).map(([name, value]) => `${name} = ${value}\n`);
      await writeFile(join(sandbox.dir, "users"), `"${username}" "${decodeURIComponent(password)}"\n`);
      await writeFile(
        join(sandbox.dir, "pgbouncer.ini"),
        `[databases]\n* = host=${hostname} port=${port || 5432}\n[pgbouncer]\n${lines.join("")}`,
      );
      sandbox.daemon({
        command: requireProgram("pgbouncer"),
        args: ["pgbouncer.ini"],
        stopSignal: "KILL",
        probe: () => execute(url, "select 1"),
      });
      return url;
    },
    ACCOUNT,
  );
}
