import type { Readable } from "node:stream";
import type { FaultKind } from "../model/faults.ts";
import type { Coding } from "../util/codings.ts";
import { CreelError } from "../util/errors.ts";

export interface EngineRequest {
  url: string;
  method: string;
  /** Names are in lower case. */
  headers: Record<string, string>;
  body?: string | Buffer;
  /** Proxy URLs to choose from. With none, the request goes direct. */
  proxies: readonly string[];
  /** Lets this one request past the address guard. */
  trusted: boolean;
  /** Its last try got no whole answer, which may be the fault of the server's HTTP/2. */
  brokeBefore?: boolean;
  /** For the whole exchange, body included. */
  timeoutMs: number;
  /** For how long the body may come at under 1 kB a second. Never less than the limit for a silence. */
  dripMs?: number;
  /** For how long the server may be silent, where that is longer than the engine's own limit. */
  silenceMs?: number | undefined;
  signal: AbortSignal;
  /** Called once connected, just before the request is written. If it throws, nothing is sent and `fetch` rethrows. */
  onSend(): void;
  /** Hears the credential that goes to a proxy beside the request, where the answer could echo it. */
  onProxyCredential?(base64: string): void;
  /** Decides, from the head alone, what becomes of the body. */
  onHead(head: ResponseHead): BodyPlan;
}

export interface ResponseHead {
  status: number;
  /** Names are in lower case, and repeated headers are joined with ", ". `set-cookie` is not among them. */
  headers: Record<string, string>;
  setCookies: string[];
}

/** `maxBytes` counts bytes after content decoding. */
export type BodyPlan =
  | { keep: "nothing" }
  /** Past the limit the request fails. Where `isWanted` refuses the first `SNIFFED_BYTES`, nothing is kept. */
  | { keep: "whole"; maxBytes: number; isWanted?: (start: Buffer) => boolean }
  /** Past the limit the rest is dropped. */
  | { keep: "start"; maxBytes: number }
  /** As `whole`, but streamed to a temporary file. */
  | { keep: "file"; maxBytes: number };

/** A body too large for memory. Its file has no name, so that it vanishes with the process. */
export interface SpooledBody {
  size: number;
  sha256: string;
  /** Reads it from the start; may be called again. */
  open(): Readable;
  discard(): Promise<void>;
}

/** A compressed body as it came. */
export interface CodedBody {
  coding: Coding;
  bytes: Buffer;
  /** What they were decoded to. */
  content: Buffer;
}

export interface EngineResponse extends ResponseHead {
  /** After content decoding; null where the plan kept nothing. */
  body: Buffer | SpooledBody | null;
  /** Set where the body came in a form that can be stored as it is. */
  coded?: CodedBody | undefined;
  /** Body bytes as they came over the wire. */
  wireBytes: number;
  /** From `onSend` to the head. */
  latencyMs: number;
}

/** Its message is fit for a user, names any limit that was passed, and holds no credentials. */
export class FetchFault extends Error {
  override name = "FetchFault";

  constructor(
    readonly kind: FaultKind,
    message: string,
  ) {
    super(message);
  }
}

/** A time-out that would come again: the body keeps coming, and does not end. */
export class EndlessBody extends FetchFault {
  constructor(message: string) {
    super("timeout", message);
  }
}

/** This process lacks a package or a source's code that the request needs. The message says how to get it. */
export class LackError extends CreelError {}

/** One exchange with a server. Redirects, retries, cookies and politeness are the caller's. */
export interface Engine {
  readonly name: string;
  /** Rejects with a FetchFault, with the signal's reason, or with a ServiceError where our own disk failed. */
  fetch(request: EngineRequest): Promise<EngineResponse>;
  close(): Promise<void>;
}
