import { fdatasyncSync, fsyncSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { PGlite, protocol } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";
import { openFile, SYNCS_DIRECTORIES } from "../../../util/durable-files.ts";
import { limitOptimising, prepareCompiler } from "./optimising.ts";

/** The parts of Emscripten's file system that are not in PGlite's types. */
interface Emscripten {
  NODEFS: HostFileSystem;
  FS: { ErrnoError: new (code: number) => unknown };
}

interface HostFileSystem {
  node_ops: { lookup(parent: unknown, name: string): unknown };
  stream_ops: { fsync?(stream: { nfd?: number; node: unknown }): number };
  realPath(node: unknown): string;
  tryFSOperation<Result>(operation: () => Result): Result;
}

/** As Emscripten numbers it. */
const ENOENT = 44;

/** Emscripten holds no descriptor for a directory. */
function syncDirectoryNow(path: string): void {
  if (!SYNCS_DIRECTORIES) return;
  using directory = openFile(path, "r");
  fsyncSync(directory.descriptor);
}

/** PGlite takes Postgres's shared memory from the top of the heap, and does not zero it. All before it fits this hole. */
function keepTopOfHeapClean(module: unknown): void {
  const heap = module as { _malloc(bytes: number): number; _free(address: number): void };
  const hole = heap._malloc(16 * 2 ** 20);
  heap._malloc(2 ** 20);
  heap._free(hole);
}

/** Whenever an index gains a page, Postgres looks for a file that is not there, and Node's errors cost much to make. */
function missFilesCheaply({ NODEFS: host, FS }: Emscripten): void {
  const { lookup } = host.node_ops;
  host.node_ops.lookup = (parent, name) => {
    const path = join(host.realPath(parent), name);
    if (host.tryFSOperation(() => lstatSync(path, { throwIfNoEntry: false }))) return lookup(parent, name);
    throw new FS.ErrnoError(ENOENT);
  };
}

/** As shipped, PGlite drops Postgres's fsync calls. This passes them to the disk. */
class DurableFileSystem extends NodeFS {
  override async init(...parameters: Parameters<NodeFS["init"]>): ReturnType<NodeFS["init"]> {
    const { emscriptenOpts } = await super.init(...parameters);
    emscriptenOpts.preRun?.push((module) => {
      const emscripten = module as unknown as Emscripten;
      const host = emscripten.NODEFS;
      host.stream_ops.fsync = ({ nfd, node }) => {
        // Postgres needs a file's data and size, and not its times, which would cost a write to the journal.
        host.tryFSOperation(() => (nfd === undefined ? syncDirectoryNow(host.realPath(node)) : fdatasyncSync(nfd)));
        return 0;
      };
      missFilesCheaply(emscripten);
    });
    emscriptenOpts.postRun = [keepTopOfHeapClean, () => limitOptimising("when hot")];
    return { emscriptenOpts };
  }
}

const SETTINGS = [
  "wal_sync_method=fsync",
  "wal_level=minimal",
  "max_wal_senders=0",
  "shared_buffers=64MB",
  // Emscripten's mmap writes zeros to every page, so that all the buffers would take up memory from the start.
  "shared_memory_type=sysv",
  "max_wal_size=256MB",
  // Files that are kept for reuse would stay in the data directory, as large as the last crawl made them.
  "wal_recycle=off",
  // `analyze` holds up the one connection, and a tenth of the sample tells the planner as much.
  "default_statistics_target=10",
];

/** To prepare it and to run it has all of Postgres's large functions called. */
const FIRST_STATEMENT = "select groname from pg_group where groname > current_user group by lower(groname), groname";

class Cluster extends PGlite {
  /** The last step of PGlite's start reads types for its own client, which is not used. */
  override async _initArrayTypes(): Promise<void> {
    // The grammar, and what reads and copies trees, never repay it. Node 24 takes over a gigabyte to optimise the grammar.
    limitOptimising("never");
    await this.execProtocolRaw(protocol.serialize.query(`prepare first as ${FIRST_STATEMENT}`));
    limitOptimising("when hot");
    await this.execProtocolRaw(protocol.serialize.query("execute first; deallocate first"));
    limitOptimising("by size");
  }
}

/** `onFatal` must end the thread there and then: PGlite swallows the fault, and may then spin for ever. */
export async function startCluster(directory: string, onFatal: (cause: string) => never): Promise<PGlite> {
  prepareCompiler();
  const cluster = new Cluster({
    fs: new DurableFileSystem(directory),
    startParams: [
      ...PGlite.defaultStartParams.filter((parameter) => parameter !== "-F"),
      ...SETTINGS.flatMap((setting) => ["-c", setting]),
    ],
    onStderr(line) {
      const cause = /\b(?:PANIC|FATAL): +(.*)/.exec(line)?.[1];
      if (cause) onFatal(cause);
      return false;
    },
  });
  await cluster.waitReady;
  return cluster;
}
