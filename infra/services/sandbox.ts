import { spawn } from "node:child_process";
import { once } from "node:events";
import { chown, mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Account, Daemon, type DaemonSpec } from "./daemon.ts";
import { type ReservedPort, reservePort } from "./ports.ts";
import type { Service } from "./service.ts";

// After a killed test run, the servers may still be writing during the first attempt.
const REMOVE_WHEN_INPUT_CLOSES = 'read _; rm -rf "$0" || { sleep 3; rm -rf "$0"; }';

/** What a service's set-up has to work with. All of it is given back when the service closes. */
export interface ThreadPool {
  readonly dir: string;
  port(): Promise<number>;
  daemon(spec: Omit<DaemonSpec, "cwd" | "account">): void;
}

/** Starts the daemons that `setUp` declares, in a temporary folder, as the service at the URL that it returns. */
export async function startInSandbox(
  name: string,
  setUp: (sandbox: ThreadPool) => Promise<string>,
  account?: Account,
): Promise<Service> {
  // Another account may not be able to enter this user's own temporary folder.
  const dir = await mkdtemp(join(account ? "/tmp" : tmpdir(), `creel-${name}-`));
  const remover = spawn("sh", ["-c", REMOVE_WHEN_INPUT_CLOSES, dir], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const removed = once(remover, "exit");
  const ports: ReservedPort[] = [];
  const daemons: Daemon[] = [];

  async function start() {
    await Promise.all(daemons.map((daemon) => daemon.start()));
  }

  async function stop() {
    await Promise.all(daemons.map((daemon) => daemon.stop()));
  }

  async function close() {
    await stop();
    for (const port of ports.splice(0)) port.release();
    remover.stdin.destroy();
    await removed;
  }

  try {
    if (account) await chown(dir, account.uid, account.gid);
    const url = await setUp({
      dir,
      async port() {
        const reserved = await reservePort();
        ports.push(reserved);
        return reserved.port;
      },
      daemon: (spec) => daemons.push(new Daemon({ ...spec, cwd: dir, account })),
    });
    await start();
    return { url, start, stop, close };
  } catch (error) {
    await close();
    throw error;
  }
}
