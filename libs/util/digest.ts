import { createHash, hash } from "node:crypto";

export function sha256(content: string | Uint8Array): string {
  return hash("sha256", content);
}

/** 128 bits of SHA-256 in hex, which the ledger keeps as a uuid. Only the last part may hold a line break. */
export function digest(...parts: string[]): string {
  return sha256(parts.join("\n")).slice(0, 32);
}

export async function sha256OfStream(chunks: AsyncIterable<Uint8Array>): Promise<string> {
  const whole = createHash("sha256");
  for await (const chunk of chunks) whole.update(chunk);
  return whole.digest("hex");
}
