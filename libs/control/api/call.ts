import type { z } from "zod";
import type { IdempotencyKey } from "../../ledger/db/idempotency.ts";
import type { Coordination } from "../context.ts";

/** JSON Lines, server-sent events or raw bytes. */
export type StreamKind = "lines" | "events" | "bytes";

export interface Call {
  method: "GET" | "POST" | "PUT" | "DELETE";
  /** `:name` takes that field of the input. The rest goes in the body of a POST or PUT, and else in the query. */
  path: string;
  summary: string;
  input: z.ZodObject;
  /** Of each line or event, where the answer is a stream of those. */
  output: z.ZodType;
  /** By default, one JSON document. */
  answers?: StreamKind;
  /** Takes an Idempotency-Key, and answers 201 where it made something new. */
  startsWork?: boolean;
}

/** A streamed answer. Its headers are sent before the first chunk. */
export interface Streamed<Chunk> {
  headers?: Record<string, string>;
  chunks: AsyncIterable<Chunk>;
}

export interface ServerEvent<Data> {
  event: string;
  data: Data;
}

export type Answer<Of extends Call> = Of extends { answers: "lines" }
  ? Streamed<z.output<Of["output"]>[]>
  : Of extends { answers: "events" }
    ? Streamed<ServerEvent<z.output<Of["output"]>>>
    : Of extends { answers: "bytes" }
      ? Streamed<Uint8Array>
      : z.output<Of["output"]>;

/** What a handler may know of the request beyond its input. */
export interface Exchange {
  key: IdempotencyKey | undefined;
  /** Aborted once the client has gone. */
  signal: AbortSignal;
  markCreated(): void;
}

type Handle<Of extends Call> = (
  coordination: Coordination,
  input: z.output<Of["input"]>,
  exchange: Exchange,
) => Promise<Answer<Of>>;

/** A call and its handler. Clients load these too, so a handler imports what is heavy only when it runs. */
export function call<const Of extends Call>(declared: Of, handle: Handle<Of>): Of & { handle: Handle<Of> } {
  return { ...declared, handle };
}
