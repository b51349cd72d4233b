import { createHash } from "node:crypto";
import { DamagedError } from "../../backends/store/store.ts";

/** Passes a body on, and throws at its end unless it has this checksum. */
export async function* verifiedBody(body: AsyncIterable<Buffer>, sha256: string): AsyncGenerator<Buffer> {
  const hash = createHash("sha256");
  for await (const chunk of body) {
    hash.update(chunk);
    yield chunk;
  }
  if (hash.digest("hex") !== sha256) throw new DamagedError(`The stored body ${sha256} does not match its checksum`);
}
