// What Linux's /proc says of running processes.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";

const TICKS_PER_SECOND = 100;

export interface ProcessEntry {
  pid: number;
  parent: number;
  /** With that of the children that it has waited for. */
  cpuSeconds: number;
}

export function listProcesses(): ProcessEntry[] {
  const pids = readdirSync("/proc").map(Number).filter(Number.isInteger);
  return pids.flatMap((pid) => {
    const stat = readWhileAlive(pid, "stat");
    if (!stat) return [];
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return { pid, parent: Number(fields[1]), cpuSeconds: sum(fields.slice(11, 15).map(Number)) / TICKS_PER_SECOND };
  });
}

export function treesOf(roots: number[], all: ProcessEntry[]): ProcessEntry[] {
  if (roots.length === 0) return [];
  const children = all.filter(({ parent }) => roots.includes(parent)).map(({ pid }) => pid);
  return [...all.filter(({ pid }) => roots.includes(pid)), ...treesOf(children, all)];
}

/** Resident memory. What the processes share, such as Postgres's buffers, counts once. */
export function residentMb(processes: ProcessEntry[]): number {
  const sizes = processes.map(({ pid }) => {
    const status = readWhileAlive(pid, "status");
    const kb = (field: string) => Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1] ?? 0);
    return { ownKb: kb("RssAnon"), sharedKb: kb("RssFile") + kb("RssShmem") };
  });
  return (sum(sizes.map(({ ownKb }) => ownKb)) + Math.max(0, ...sizes.map(({ sharedKb }) => sharedKb))) / 1024;
}

/** How many files and sockets the processes have open. */
export function openFiles(processes: ProcessEntry[]): number {
  return sum(processes.map(({ pid }) => whileAlive(() => readdirSync(`/proc/${pid}/fd`).length) ?? 0));
}

/** The daemons that this process started in the sandbox of that name, known by its folder. */
export function daemonsOf(sandboxName: string): number[] {
  const pids = listProcesses()
    .filter(({ parent }) => parent === process.pid)
    .map(({ pid }) => pid)
    .filter((pid) => {
      // Swift leaves the folder, but names its configuration file there.
      const paths = [readlinkSync(`/proc/${pid}/cwd`), readWhileAlive(pid, "cmdline").split("\0").slice(0, 3).join()];
      return paths.some((path) => path.includes(`/creel-${sandboxName}-`));
    });
  if (pids.length === 0) throw new Error(`The benchmark must start ${sandboxName} itself: unset CREEL_TEST_*.`);
  return pids;
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

function readWhileAlive(pid: number, file: string): string {
  return whileAlive(() => readFileSync(`/proc/${pid}/${file}`, "utf8")) ?? "";
}

function whileAlive<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
