import { lstat, readlink, realpath } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { unlessMissing } from "../../util/durable-files.ts";
import { UsageError } from "../../util/errors.ts";

const MAX_LINKS = 40;

/** The number of the open descriptor that a path such as /dev/stdout stands for. */
export function descriptorOf(path: string): number | undefined {
  const number =
    { "/dev/stdout": "1", "/dev/stderr": "2" }[path] ?? /^\/(?:dev|proc\/self)\/fd\/(\d+)$/.exec(path)?.[1];
  return number === undefined ? undefined : Number(number);
}

/** Unlike `realpath`, follows a link to a file that does not exist yet, and stops at an open descriptor. */
export async function followLinks(start: string): Promise<string> {
  let path = resolve(start);
  for (let links = 0; links < MAX_LINKS; links++) {
    if (descriptorOf(path) !== undefined || !(await unlessMissing(lstat(path)))?.isSymbolicLink()) return path;
    path = resolve(await realpath(dirname(path)), await readlink(path));
  }
  throw new UsageError(`${start} is a loop of symbolic links. Choose another place with --out.`);
}
