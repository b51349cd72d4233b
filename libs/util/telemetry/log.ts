import { LRUCache } from "lru-cache";
import { CreelError, messageOf } from "../errors.ts";

const REPEAT_AFTER_MS = 30_000;

/** The part of pino that Creel uses, so that a terminal can stand in for it. */
export interface LogSink {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

export class Log {
  readonly #recent = new LRUCache<string, true>({ max: 100, ttl: REPEAT_AFTER_MS });

  constructor(private readonly sink: LogSink) {}

  info(message: string, fields: object = {}): void {
    this.sink.info(fields, message);
  }

  /** A fault that work goes on through. One that keeps coming is told now and then; only a bug shows its stack. */
  trouble(error: unknown, fields: object = {}): void {
    const message = messageOf(error);
    if (this.#recent.has(message)) return;
    this.#recent.set(message, true);
    if (error instanceof CreelError || !(error instanceof Error)) this.sink.warn(fields, message);
    else this.sink.error({ ...fields, stack: error.stack }, message);
  }
}
