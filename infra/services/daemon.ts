import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../libs/util/errors.ts";

const READY_TIMEOUT_MS = 50_000;
const POLL_MS = 25;
const KEPT_OUTPUT_CHARS = 4_000;

// The shell becomes the server, and leaves behind a watcher that signals it once standard input closes. The
// system closes that pipe when this process ends, so not even SIGKILL leaves a server running.
const RUN_UNTIL_INPUT_CLOSES = `
  exec 3<&0 </dev/null
  ( (read _ <&3; kill -s "$0" 0) >/dev/null 2>&1 & )
  exec "$@" 3<&-`;

export interface Account {
  uid: number;
  gid: number;
}

export interface DaemonSpec {
  command: string;
  args: string[];
  cwd: string;
  account?: Account;
  stopSignal: "INT" | "KILL";
  /** Rejects until the server answers. */
  probe(): Promise<unknown>;
}

/** A server process that can be stopped and started again. */
export class Daemon {
  readonly #spec: DaemonSpec;
  #stop: (() => Promise<void>) | undefined;

  constructor(spec: DaemonSpec) {
    this.#spec = spec;
  }

  async start(): Promise<void> {
    if (this.#stop) return;
    const { command, args, cwd, account, stopSignal, probe } = this.#spec;
    const child = spawn("sh", ["-c", RUN_UNTIL_INPUT_CLOSES, stopSignal, command, ...args], {
      cwd,
      detached: true,
      ...account,
    });
    let output = "";
    const keep = (chunk: unknown) => {
      output = (output + chunk).slice(-KEPT_OUTPUT_CHARS);
    };
    child.stdout.on("data", keep);
    child.stderr.on("data", keep);
    child.on("error", keep);

    let hasEnded = false;
    const ended = new Promise((resolve) => child.once("close", resolve)).then(() => {
      hasEnded = true;
    });
    this.#stop = () => {
      child.stdin.destroy();
      return ended;
    };

    const deadline = performance.now() + READY_TIMEOUT_MS;
    for (;;) {
      try {
        await probe();
        return;
      } catch (error) {
        if (hasEnded || performance.now() > deadline) {
          await this.stop();
          throw new Error(`${command} did not start (${messageOf(error)}). Its output:\n${output}`);
        }
        await sleep(POLL_MS);
      }
    }
  }

  async stop(): Promise<void> {
    await this.#stop?.();
    this.#stop = undefined;
  }
}
