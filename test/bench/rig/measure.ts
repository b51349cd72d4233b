import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { Workspace } from "../../support/creel.ts";
import { neutralEnvironment } from "../../support/environment.ts";
import { need } from "./needs.ts";
import { listProcesses, openFiles, residentMb, sum, treesOf } from "./processes.ts";

const GNU_TIME = "/usr/bin/time";
const SAMPLE_MS = 1_000;
const LIMIT_SECONDS = 7_200;

/** The root processes of a server that works for the command. */
export interface Server {
  name: string;
  pids: number[];
}

export interface Usage {
  name: string;
  cpuSeconds: number;
  peakMb: number;
  /** One a second. */
  samplesMb: number[];
}

export interface Measurement {
  seconds: number;
  stdout: string;
  command: Usage;
  /** The most files and sockets that the command was seen to have open. */
  peakOpenFiles: number;
  /** What each used while the command ran. */
  servers: Usage[];
}

/** Runs a command to its end, and throws unless it succeeds. */
export async function measure(workspace: Workspace, argv: string[], servers: Server[] = []): Promise<Measurement> {
  need("time", () => existsSync(GNU_TIME));
  const usageFile = join(workspace.dir, "usage.txt");
  const limited = ["timeout", "--foreground", "--signal=KILL", String(LIMIT_SECONDS), ...argv];
  const watches = servers.map(watch);

  const startMs = performance.now();
  const child = spawn(GNU_TIME, ["--format=%U %S %M", `--output=${usageFile}`, ...limited], {
    cwd: workspace.dir,
    env: { ...neutralEnvironment(), ...workspace.env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const samplesMb: number[] = [];
  let peakOpenFiles = 0;
  const sampler = setInterval(() => {
    const all = listProcesses();
    const own = treesOf([Number(child.pid)], all);
    samplesMb.push(residentMb(own));
    peakOpenFiles = Math.max(peakOpenFiles, openFiles(own));
    for (const { pids, samplesMb } of watches) samplesMb.push(residentMb(treesOf(pids, all)));
  }, SAMPLE_MS).unref();
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  const seconds = (performance.now() - startMs) / 1000;
  clearInterval(sampler);
  if (status !== 0) throw new Error(`${argv.join(" ")} exited ${status}:\n${stderr.slice(-4_000)}${stdout}`);

  const [user = 0, system = 0, peakKb = 0] = readFileSync(usageFile, "utf8").split(" ").map(Number);
  return {
    seconds,
    stdout,
    peakOpenFiles,
    command: { name: "command", cpuSeconds: user + system, peakMb: Math.max(peakKb / 1024, ...samplesMb), samplesMb },
    servers: watches.map(({ usage }) => usage()),
  };
}

function watch({ name, pids }: Server) {
  const cpuSeconds = () => sum(treesOf(pids, listProcesses()).map((entry) => entry.cpuSeconds));
  const before = cpuSeconds();
  const samplesMb = [residentMb(treesOf(pids, listProcesses()))];
  const usage = (): Usage => ({ name, cpuSeconds: cpuSeconds() - before, peakMb: Math.max(...samplesMb), samplesMb });
  return { pids, samplesMb, usage };
}

/** The command and its servers together, less S3, which a real fleet rents. Memory is the sum of the peaks. */
export function totalOf({ command, servers }: Measurement): Pick<Usage, "cpuSeconds" | "peakMb"> {
  const counted = [command, ...servers.filter(({ name }) => name !== "s3")];
  return { cpuSeconds: sum(counted.map((one) => one.cpuSeconds)), peakMb: sum(counted.map((one) => one.peakMb)) };
}
