import { fdatasyncSync, fsyncSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { PGlite } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";
import { openFile } from "../../../util/durable-files.ts";

/** The parts of Emscripten's file system that are not in PGlite's types. */
interface HostFileSystem {
  stream_ops: { fsync?(stream: { nfd?: number; node: unknown }): number };
  realPath(node: unknown): string;
  tryFSOperation<Result>(operation: () => Result): Result;
}

/** Emscripten holds no descriptor for a directory. */
function syncDirectoryNow(path: string): void {
  using directory = openFile(path, "r");
  fsyncSync(directory.descriptor);
}

/** As shipped, PGlite drops Postgres's fsync calls. This passes them to the disk. */
class DurableFileSystem extends NodeFS {
  override async init(...parameters: Parameters<NodeFS["init"]>): ReturnType<NodeFS["init"]> {
    const { emscriptenOpts } = await super.init(...parameters);
    emscriptenOpts.preRun?.push((module) => {
      const host = (module as unknown as { NODEFS: HostFileSystem }).NODEFS;
      host.stream_ops.fsync = ({ nfd, node }) => {
        // Postgres needs a file's data and size, and not its times, which would cost a write to the journal.
        host.tryFSOperation(() => (nfd === undefined ? syncDirectoryNow(host.realPath(node)) : fdatasyncSync(nfd)));
        return 0;
      };
    });
    return { emscriptenOpts };
  }
}

const SETTINGS = [
  "wal_sync_method=fsync",
  "wal_level=minimal",
  "max_wal_senders=0",
  "shared_buffers=64MB",
  "max_wal_size=256MB",
  // Files that are kept for reuse would stay in the data directory, as large as the last crawl made them.
  "wal_recycle=off",
  // `analyze` holds up the one connection, and a tenth of the sample tells the planner as much.
  "default_statistics_target=10",
];

/**
 * By default V8 recompiles much of Postgres as it starts, which costs a short command more CPU than all its work. With
 * this budget it recompiles only what a crawl keeps running.
 */
const LATE_OPTIMISING = "--wasm-tiering-budget=500000000";

/** `onFatal` must end the thread there and then: PGlite swallows the fault, and may then spin for ever. */
export function startCluster(directory: string, onFatal: (cause: string) => never): Promise<PGlite> {
  setFlagsFromString(LATE_OPTIMISING);
  return PGlite.create({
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
}
