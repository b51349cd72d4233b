import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { connect } from "node:net";
import { join } from "node:path";
import { findProgram, requireProgram } from "../../../infra/programs.ts";
import { startInSandbox } from "../../../infra/services/sandbox.ts";
import type { Identity } from "../../../libs/net/testing/certificates.ts";
import { need } from "./needs.ts";

const TEMP_PATHS = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];

export interface NginxSpec {
  /** How many loopback addresses to listen on. To a crawler, each is a domain. */
  domains: number;
  /** How many addresses to pass over, which another server has. */
  skipped?: number;
  /** What to speak TLS with. */
  identity?: Identity;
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

export const addressOf = (index: number) => `127.1.${Math.floor(index / 250)}.${(index % 250) + 1}`;

export async function startNginx(spec: NginxSpec): Promise<Nginx> {
  const { domains, skipped = 0, identity, main = "", http = "", server } = spec;
  need("nginx", () => findProgram("nginx") !== undefined);
  let dir = "";
  let hosts: string[] = [];
  const { close } = await startInSandbox("nginx", async (sandbox) => {
    const port = await sandbox.port();
    dir = sandbox.dir;
    hosts = Array.from({ length: domains }, (_, index) => `${addressOf(skipped + index)}:${port}`);
    const config = `${main}
      daemon off; master_process off; pid nginx.pid;
      events { worker_connections 16384; }
      http {
        ${TEMP_PATHS.map((name) => `${name}_temp_path temp;`).join(" ")}
        access_log off; log_not_found off; keepalive_requests 10000000;
        types { text/html html; } default_type text/html; charset utf-8;
        ${identity ? "ssl_certificate cert.pem; ssl_certificate_key key.pem; ssl_protocols TLSv1.2 TLSv1.3;" : ""}
        ${http}
        server { ${hosts.map((host) => `listen ${host}${identity ? " ssl" : ""};`).join("\n")} ${server} }
      }`;
    await writeFile(join(dir, "nginx.conf"), config);
    for (const [name, pem] of Object.entries(identity ?? {})) await writeFile(join(dir, `${name}.pem`), pem);
    sandbox.daemon({
      command: requireProgram("nginx"),
      args: ["-p", dir, "-c", "nginx.conf", "-e", "stderr"],
      stopSignal: "KILL",
      async probe() {
        const socket = connect(port, addressOf(skipped + domains - 1));
        await once(socket, "connect");
        socket.destroy();
      },
    });
    return `http://${hosts[0]}`;
  });
  return { dir, origins: hosts.map((host) => `${identity ? "https" : "http"}://${host}`), close };
}
