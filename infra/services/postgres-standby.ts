import { execFile } from "node:child_process";
import { realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { requireProgram } from "../programs.ts";
import { LOOPBACK } from "./ports.ts";
import { ACCOUNT, execute } from "./postgres.ts";
import { startInSandbox } from "./sandbox.ts";
import type { Service } from "./service.ts";
import { writeIdentity } from "./tls.ts";

export interface Standby extends Service {
  /** The file of the private authority by which it also speaks TLS. */
  authority: string;
  promote(): Promise<void>;
}

/** A hot standby with what the primary has now. It follows no further, as if replication had fallen behind. */
export async function startStandby(primaryUrl: string): Promise<Standby> {
  const programs = dirname(await realpath(requireProgram("initdb")));
  let authority = "";
  const service = await startInSandbox(
    "standby",
    async (sandbox) => {
      const run = (program: string, ...args: string[]) =>
        promisify(execFile)(program, args, { cwd: sandbox.dir, ...ACCOUNT });
      await run(join(programs, "pg_basebackup"), "-D", "data", "--no-sync", "--checkpoint=fast", "-d", primaryUrl);
      await run("touch", "data/standby.signal");
      const { cert, key } = await writeIdentity(sandbox.dir, ACCOUNT);
      authority = cert;
      const port = await sandbox.port();
      const url = Object.assign(new URL(primaryUrl), { port }).href;
      const settings = {
        ...{ listen_addresses: LOOPBACK, port, unix_socket_directories: "", fsync: false, max_connections: 300 },
        ...{ ssl: true, ssl_cert_file: cert, ssl_key_file: key },
      };
      sandbox.daemon({
        command: join(programs, "postgres"),
        args: ["-D", "data", ...Object.entries(settings).map(([name, value]) => `--${name}=${value}`)],
        stopSignal: "INT",
        probe: () => execute(url, "select 1"),
      });
      return url;
    },
    ACCOUNT,
  );
  return { ...service, authority, promote: () => execute(service.url, "select pg_promote()") };
}
