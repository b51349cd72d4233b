import type { Message } from "./message.ts";

/** Chrome's limit. */
export const MAX_HEAD_BYTES = 256 * 1024;

/** How long an unused connection is kept, unless its server asks for less. */
export const IDLE_MS = 30_000;

/** A header's name in lower case, and its values with one character for each byte. */
export type Field = [name: string, values: string | string[] | undefined];

/** Hears of one request's progress. After `onEnd`, `onBreak` or `cancel` it hears nothing more. */
export interface Receiver {
  /** The request is about to be written. False holds it back, and leaves the connection fit for another. */
  onSend(): boolean;
  /** The final head; interim ones are not reported. */
  onHead(status: number, fields: Iterable<Field>): void;
  /** False pauses the body until `resume`. */
  onData(chunk: Buffer): boolean;
  onEnd(): void;
  onBreak(error: Error): void;
}

/** Its calls do nothing once the response has ended. */
export interface Transfer {
  resume(): void;
  cancel(): void;
  /** Cancels, and sees to it that the connection takes no more requests. */
  abandon(): void;
}

/** HTTP over one socket. It never reconnects, so it cannot send a request twice or to an unchecked address. */
export interface Connection {
  /** Whether a request would be written at once. */
  readonly hasRoom: boolean;
  send(message: Message, receiver: Receiver): Transfer;
  close(): void;
}
