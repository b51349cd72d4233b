import { access, constants, open, writeFile } from "node:fs/promises";
import { codeOf } from "../../util/errors.ts";
import { writeFault, writing } from "./write-faults.ts";

/** A destination that takes one stream and cannot be replaced atomically: standard output, a pipe or a device. */
export interface Outlet {
  label: string;
  isTerminal: boolean;
  write(content: AsyncIterable<Uint8Array>): Promise<void>;
}

export function standardOutlet(stream: NodeJS.WriteStream, label: string): Outlet {
  return {
    label,
    isTerminal: stream.isTTY === true,
    async write(content) {
      // Each error also reaches the callback of its write.
      if (!stream.listeners("error").includes(ignore)) stream.on("error", ignore);
      for await (const chunk of content) {
        await new Promise<void>((resolve, reject) =>
          stream.write(chunk, (error) => (error ? reject(error) : resolve())),
        );
      }
    },
  };
}

export async function pathOutlet(path: string): Promise<Outlet> {
  // To open a named pipe and close it again would end its reader.
  await access(path, constants.W_OK);
  return {
    label: path,
    isTerminal: path === "/dev/tty",
    async write(content) {
      await using file = await open(path, "a");
      await writeFile(file, content);
    },
  };
}

/** Ends quietly when the reader goes away, as `head` does. */
export function pour(content: AsyncIterable<Uint8Array>, outlet: Outlet): Promise<void> {
  return writing(content, outlet.write, (error) => {
    if (codeOf(error) !== "EPIPE") throw writeFault(outlet.label, error);
  });
}

function ignore(): void {}
