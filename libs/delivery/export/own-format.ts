import { bundleSource } from "../../handlers/source/bundle.ts";
import { importCode } from "../../handlers/source/import-code.ts";
import { CreelError, messageOf, UsageError } from "../../util/errors.ts";
import { isPlainObject } from "../../util/json.ts";
import type { Format } from "./format.ts";

function isFormat(value: unknown): value is Format {
  return isPlainObject(value) && typeof value.write === "function";
}

function isPiece(value: unknown): boolean {
  return typeof value === "string" || ArrayBuffer.isView(value);
}

/** A user's format, from a TypeScript or JavaScript file. It runs in the command's own thread. */
export async function loadOwnFormat(file: string): Promise<Format> {
  const format = await importCode((await bundleSource(file)).code).catch((error) => {
    throw new UsageError(`${file}: ${messageOf(error)}`);
  });
  if (!isFormat(format))
    throw new UsageError(`${file} is no export format: its default export needs a "write" function`);
  return {
    ...format,
    async *write(records, context) {
      try {
        for await (const piece of format.write(records, context)) {
          if (!isPiece(piece)) throw new Error(`"write" must yield text or bytes, and yielded ${typeof piece}`);
          yield piece;
        }
      } catch (error) {
        throw error instanceof CreelError ? error : new CreelError(`The format in ${file} failed: ${messageOf(error)}`);
      }
    },
  };
}
