import { getSystemErrorMap } from "node:util";
import { isDiskFull, isSystemError } from "../../util/durable-files.ts";
import { CreelError } from "../../util/errors.ts";

/** Turns an error of the operating system into one that names `path`, the cause and the mend. */
export function writeFault(path: string, error: unknown, choice = "another place with --out"): unknown {
  if (!isSystemError(error)) return error;
  const { errno = 0, code } = error as NodeJS.ErrnoException;
  // The error's own message would name a temporary file.
  const cause = getSystemErrorMap().get(errno)?.[1] ?? code;
  const mend = isDiskFull(error) ? "Free some space" : "Mend that";
  return new CreelError(`Cannot write ${path}: ${cause}. ${mend}, or choose ${choice}.`, {
    cause: error,
  });
}

/** Runs `write`, and hands its own faults to `onFault`. Those that come out of `content` are thrown as they are. */
export async function writing<T>(
  content: AsyncIterable<Uint8Array>,
  write: (content: AsyncIterable<Uint8Array>) => Promise<T>,
  onFault: (error: unknown) => T,
): Promise<T> {
  let contentFailed = false;
  async function* watched() {
    try {
      yield* content;
    } catch (error) {
      contentFailed = true;
      throw error;
    }
  }
  try {
    return await write(watched());
  } catch (error) {
    if (contentFailed) throw error;
    return onFault(error);
  }
}
