import type { Log } from "../../util/telemetry/log.ts";
import type { ServerEvent, Streamed, StreamKind } from "./call.ts";

export const MEDIA_TYPES: Record<StreamKind, string> = {
  lines: "application/x-ndjson",
  events: "text/event-stream",
  bytes: "application/octet-stream",
};

const ENCODERS: Record<StreamKind, (chunk: never) => Uint8Array> = {
  lines: (lines: unknown[]) => Buffer.from(lines.map((line) => `${JSON.stringify(line)}\n`).join("")),
  events: ({ event, data }: ServerEvent<unknown>) => Buffer.from(`event: ${event}\ndata: ${JSON.stringify(data)}\n\n`),
  bytes: (bytes: Uint8Array) => bytes,
};

/** A fault midway breaks the connection, so that no client takes a part for the whole. */
export function streamed({ headers, chunks }: Streamed<never>, kind: StreamKind, log: Log): Response {
  const iterator = chunks[Symbol.asyncIterator]();
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const next = await iterator.next().catch((error) => {
        log.trouble(error);
        throw error;
      });
      if (next.done) controller.close();
      else controller.enqueue(ENCODERS[ArrayBuffer.isView(next.value) ? "bytes" : kind](next.value));
    },
    cancel: async () => void (await iterator.return?.()),
  });
  return new Response(body, {
    headers: {
      "content-type": MEDIA_TYPES[kind],
      "transfer-encoding": "chunked",
      ...(kind === "events" && { "cache-control": "no-store", "x-accel-buffering": "no" }),
      ...headers,
    },
  });
}
