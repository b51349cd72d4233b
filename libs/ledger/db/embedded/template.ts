import { mkdir, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import pMap from "p-map";
import { extract } from "tar/extract";
import { renameDurably, syncDirectory, syncFile } from "../../../util/durable-files.ts";
import { builtPath } from "../../../util/package.ts";

/** An empty, migrated cluster that the build makes, since `initdb` takes seconds and most of a gigabyte. */
export const TEMPLATE_NAME = "template.tgz";

/** Unpacks beside the cluster's place and renames, so that a kill or a power cut leaves a whole cluster or none. */
export async function unpackTemplate(directory: string): Promise<void> {
  const draft = `${directory}.new`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { mode: 0o700 });
  extract({
    file: builtPath(`libs/ledger/db/embedded/${TEMPLATE_NAME}`),
    cwd: draft,
    sync: true,
    strict: true,
    preserveOwner: false,
    noMtime: true,
  });
  await pMap(
    await readdir(draft, { recursive: true, withFileTypes: true }),
    (entry) => (entry.isDirectory() ? syncDirectory : syncFile)(join(entry.parentPath, entry.name)),
    { concurrency: 16 },
  );
  await syncDirectory(draft);
  await renameDurably(draft, directory);
}
