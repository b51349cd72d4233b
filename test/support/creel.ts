import { type ChildProcess, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { neutralEnvironment } from "./environment.ts";
import { until } from "./until.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "dist/apps/cli/main.js");

export type Env = Record<string, string | undefined>;

export interface Outcome {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** A process of the built command. */
export class Running {
  readonly process: ChildProcess;
  readonly done: Promise<Outcome>;
  stdout = "";
  stderr = "";

  /** `wrapper` is a command to run it under, such as strace. */
  constructor(args: string[], cwd: string, env: Env, wrapper: string[] = []) {
    const [command = "", ...rest] = [...wrapper, process.execPath, CLI, ...args];
    this.process = spawn(command, rest, { cwd, env: { ...neutralEnvironment(), ...env } });
    for (const name of ["stdout", "stderr"] as const) {
      this.process[name]?.setEncoding("utf8").on("data", (text) => {
        this[name] += text;
      });
    }
    this.done = new Promise((resolve) => {
      this.process.once("close", (status) => resolve({ status, stdout: this.stdout, stderr: this.stderr }));
    });
  }

  get isAlive(): boolean {
    return this.process.exitCode === null && this.process.signalCode === null;
  }

  /** Where a service has said that it listens. */
  get url(): string | undefined {
    return /"url":"([^"]+)"/.exec(this.stderr)?.[1];
  }

  /** Waits for a service to be ready, and gives its URL. Fails at once where it ends instead. */
  async ready(): Promise<string> {
    await until(
      "a service to be ready",
      async () => !this.isAlive || (this.url && (await fetch(`${this.url}/readyz`)).ok),
    );
    if (!this.isAlive || !this.url) throw new Error(`A service ended, saying: ${(await this.done).stderr}`);
    return this.url;
  }

  kill(signal: NodeJS.Signals = "SIGKILL"): Promise<Outcome> {
    this.process.kill(signal);
    return this.done;
  }
}

/** A user's folder, outside the project, with the command at hand. It is embedded unless `env` names a fleet. */
export class Workspace {
  readonly dir = mkdtempSync(join(tmpdir(), "creel-test-"));
  readonly #started: Running[] = [];

  constructor(readonly env: Env = {}) {}

  write(path: string, content: string | Uint8Array): string {
    const file = join(this.dir, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }

  /** Writes `sources/NAME.ts` from the fields after `name`, and gives its path. */
  source(name: string, fields: string, preamble = ""): string {
    const imports = 'import { defineSource, feed, secret, sitemap, urlList, z } from "creel";';
    return this.write(
      `sources/${name}.ts`,
      `${imports}${preamble}\nexport default defineSource({ name: "${name}", ${fields} });\n`,
    );
  }

  start(args: string[], env: Env = {}, wrapper: string[] = []): Running {
    const running = new Running(args, this.dir, { ...this.env, ...env }, wrapper);
    this.#started.push(running);
    return running;
  }

  run(...args: string[]): Promise<Outcome> {
    return this.start(args).done;
  }

  /** Runs with --json, and gives each line of the output. Throws unless the exit status is `status`. */
  async lines(args: string[], status = 0) {
    const outcome = await this.run(...args, "--json");
    if (outcome.status !== status) {
      throw new Error(
        `creel ${args.join(" ")} exited ${outcome.status}, not ${status}:\n${outcome.stderr}${outcome.stdout}`,
      );
    }
    return outcome.stdout
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }

  async json(args: string[], status = 0) {
    return (await this.lines(args, status))[0];
  }

  async close(): Promise<void> {
    await Promise.all(this.#started.map((running) => running.kill()));
    rmSync(this.dir, { recursive: true, force: true });
  }
}
