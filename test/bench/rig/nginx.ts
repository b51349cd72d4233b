import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { connect } from "node:net";
import { join } from "node:path";
import { findProgram, requireProgram } from "../../../infra/programs.ts";
import { startInSandbox } from "../../../infra/services/sandbox.ts";
import { need } from "./needs.ts";

const TEMP_PATHS = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];

export interface NginxSpec {
  /** How many loopback addresses to listen on. To a crawler, each is a domain. */
  domains: number;
  /** Directives for the top level, the `http` block and the `server` block. */
  main?: string;
  http?: string;
  server: string;
}

export interface Nginx {
  /** Where relative paths in the directives lead. */
  dir: string;
  origins: string[];
  close(): Promise<void>;
}

const addressOf = (index: number) => `127.1.${Math.floor(index / 250)}.${(index % 250) + 1}`;

export async function startNginx({ domains, main = "", http = "", server }: NginxSpec): Promise<Nginx> {
  need("nginx", () => findProgram("nginx") !== undefined);
  let dir = "";
  let hosts: string[] = [];
  const { close } = await startInSandbox("nginx", async (threadPool) => {
    const port = await threadPool.port();
    dir = threadPool.dir;
    hosts = Array.from({ length: domains }, (_, index) => `${addressOf(index)}:${port}`);
    const config = `${main}
      daemon off; master_process off; pid nginx.pid;
      events { worker_connections 16384; }
      http {
        ${TEMP_PATHS.map((name) => `${name}_temp_path temp;`).join(" ")}
        access_log off; log_not_found off; keepalive_requests 10000000;
        types { text/html html; } default_type text/html; charset utf-8;
        ${http}
        server { ${hosts.map((host) => `listen ${host};`).join("\n")} ${server} }
      }`;
    await writeFile(join(dir, "nginx.conf"), config);
    threadPool.daemon({
      command: requireProgram("nginx"),
      args: ["-p", dir, "-c", "nginx.conf", "-e", "stderr"],
      stopSignal: "KILL",
      async probe() {
        const socket = connect(port, addressOf(domains - 1));
        await once(socket, "connect");
        socket.destroy();
      },
    });
    return `http://${hosts[0]}`;
  });
  return { dir, origins: hosts.map((host) => `http://${host}`), close };
}
