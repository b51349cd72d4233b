import { mediaTypeOf } from "../../model/media-type.ts";
import type { ResponseHead } from "../engine.ts";

/** Slower than any real line. */
const DRIP_BYTES_PER_MS = 1;
/** A body that came in fewer pieces is stalling, which may be transient. */
const DRIP_PIECES = 5;
const STREAM_TYPES = ["text/event-stream", "multipart/x-mixed-replace"];

/** Tells a body that will not end from one that is slow or has stalled. Times are in milliseconds. */
export class BodyProgress {
  /** When an event stream that is still open is given up. */
  readonly streamEndsAt: number;
  readonly #hasLength: boolean;
  #lastPieceAt = Number.NEGATIVE_INFINITY;
  #window: { from: number; bytes: number; pieces: number };

  /** `dripMs` is for how long a body may drip. An event stream gets a third of it. */
  constructor(
    { headers }: ResponseHead,
    private readonly beganAt: number,
    private readonly dripMs: number,
  ) {
    this.#hasLength = "content-length" in headers;
    const isStream = !this.#hasLength && STREAM_TYPES.includes(mediaTypeOf(headers));
    this.streamEndsAt = isStream ? beganAt + dripMs / 3 : Number.POSITIVE_INFINITY;
    this.#window = { from: beganAt, bytes: 0, pieces: 0 };
  }

  /** Gives whether the body has now dripped for too long. */
  addPiece(bytes: number, now: number): boolean {
    this.#lastPieceAt = now;
    this.#window.bytes += bytes;
    this.#window.pieces += 1;
    if (now - this.#window.from < this.dripMs) return false;
    if (this.#isSlow(now)) return this.#window.pieces >= DRIP_PIECES;
    this.#window = { from: now, bytes: 0, pieces: 0 };
    return false;
  }

  /** At the limit for the whole exchange: it took most of that time, is still coming, and has no end in sight. */
  looksEndless(now: number, limitMs: number): boolean {
    const isFlowing = now - this.beganAt > limitMs / 2 && now - this.#lastPieceAt < limitMs / 2;
    return isFlowing && (!this.#hasLength || (this.#window.pieces >= DRIP_PIECES && this.#isSlow(now)));
  }

  #isSlow(now: number): boolean {
    return this.#window.bytes < (now - this.#window.from) * DRIP_BYTES_PER_MS;
  }
}
