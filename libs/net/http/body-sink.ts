import { Readable } from "node:stream";
import { SNIFFED_BYTES } from "../../model/media-type.ts";
import { type Coding, decodeAtOnce, isCoding } from "../../util/codings.ts";
import { decode, layersOf, maxEncodedBytes, tooLarge, upTo } from "../content-coding.ts";
import type { Decompressor } from "../decompress.ts";
import { type BodyPlan, type CodedBody, type EngineResponse, FetchFault } from "../engine.ts";
import { spool } from "../spool.ts";
import { GrowingBuffer } from "./growing-buffer.ts";

/** Takes a body as it comes off the wire, and carries out its plan. */
export interface BodySink {
  /** False asks for a pause, until the sink calls `resume`. */
  write(chunk: Buffer): boolean;
  end(): void;
  /** No more will come: the connection broke, time ran out or the caller gave up. */
  interrupt(reason: unknown): void;
}

/** Where a sink reports. It may finish or fail before the body has ended. */
export interface BodyOutlet {
  finish(body: EngineResponse["body"], coded?: CodedBody): void;
  fail(reason: unknown): void;
  resume(): void;
}

type KeepingPlan = Exclude<BodyPlan, { keep: "nothing" }>;

/** An unwanted body that is this small and this quick costs less to read than a new connection does to make. */
const DRAIN_BYTES = 64 * 1024;
const DRAIN_MS = 250;

/** How far a content-length is believed when memory is set aside. */
const MAX_RESERVED_BYTES = 1024 * 1024;
const STREAM_BUFFER_BYTES = 256 * 1024;

/** A compressed body within these sizes holds up the thread for a few milliseconds at most. */
const AT_ONCE = { wireBytes: 512 * 1024, contentBytes: 4 * 1024 * 1024 };

/** Throws where the head already shows that the plan must fail. */
export function openSink(
  plan: BodyPlan,
  contentEncoding: string | undefined,
  declaredBytes: number | undefined,
  outlet: BodyOutlet,
): BodySink {
  if (plan.keep === "nothing") return new DroppingSink(declaredBytes ?? 0, outlet);
  const layers = declaredBytes === 0 ? [] : layersOf(contentEncoding);
  const maxWireBytes = layers.length > 0 ? maxEncodedBytes(plan.maxBytes) : plan.maxBytes;
  const mayStopEarly = plan.keep === "start" || "isWanted" in plan;
  if (!mayStopEarly && (declaredBytes ?? 0) > maxWireBytes) throw tooLarge(plan.maxBytes);
  if (plan.keep === "whole" && !mayStopEarly && layers.length > 0 && isCoding(contentEncoding)) {
    return new CodedSink(plan, contentEncoding, declaredBytes ?? 0, outlet);
  }
  if (layers.length > 0 || plan.keep === "file") return new StreamingSink(plan, layers, outlet);
  return new MemorySink(plan, declaredBytes ?? 0, outlet);
}

class DroppingSink implements BodySink {
  readonly #outlet: BodyOutlet;
  readonly #timer: NodeJS.Timeout;
  #drainedBytes = 0;

  constructor(declaredBytes: number, outlet: BodyOutlet) {
    this.#outlet = outlet;
    this.#timer = setTimeout(() => this.end(), declaredBytes > DRAIN_BYTES ? 0 : DRAIN_MS);
  }

  write(chunk: Buffer): boolean {
    this.#drainedBytes += chunk.length;
    if (this.#drainedBytes > DRAIN_BYTES) this.end();
    return true;
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#outlet.finish(null);
  }

  interrupt(reason: unknown): void {
    clearTimeout(this.#timer);
    if (reason instanceof FetchFault) this.#outlet.finish(null);
    else this.#outlet.fail(reason);
  }
}

class MemorySink implements BodySink {
  readonly #plan: KeepingPlan;
  readonly #outlet: BodyOutlet;
  readonly #content: GrowingBuffer;
  /** Until it has been asked. */
  #isWanted: ((start: Buffer) => boolean) | undefined;

  constructor(plan: KeepingPlan, expectedBytes: number, outlet: BodyOutlet) {
    this.#plan = plan;
    this.#isWanted = "isWanted" in plan ? plan.isWanted : undefined;
    this.#outlet = outlet;
    this.#content = new GrowingBuffer(Math.min(expectedBytes, plan.maxBytes, MAX_RESERVED_BYTES));
  }

  /** False once it has finished or failed. */
  write(chunk: Buffer): boolean {
    const { keep, maxBytes } = this.#plan;
    if (this.#content.length + chunk.length >= SNIFFED_BYTES && this.#dropIfUnwanted(chunk)) return false;
    const roomBytes = maxBytes - this.#content.length;
    if (keep === "start" && chunk.length >= roomBytes) {
      this.#content.append(chunk.subarray(0, roomBytes));
      this.end();
      return false;
    }
    if (chunk.length > roomBytes) {
      this.#outlet.fail(tooLarge(maxBytes));
      return false;
    }
    this.#content.append(chunk);
    return true;
  }

  end(): void {
    if (!this.#dropIfUnwanted()) this.#outlet.finish(this.#content.bytes);
  }

  #dropIfUnwanted(...unwritten: Buffer[]): boolean {
    const isDropped = this.#isWanted?.(Buffer.concat([this.#content.bytes, ...unwritten])) === false;
    this.#isWanted = undefined;
    if (isDropped) this.#outlet.finish(null);
    return isDropped;
  }

  interrupt(reason: unknown): void {
    this.#outlet.fail(reason);
  }
}

/**
 * Gathers a compressed page and decodes it in one call, which costs far less than a stream does. A body that turns out
 * large or irregular is handed to a StreamingSink, which has the last word on it.
 */
class CodedSink implements BodySink {
  readonly #wire: GrowingBuffer;
  readonly #maxWireBytes: number;
  #streaming: StreamingSink | undefined;

  constructor(
    private readonly plan: KeepingPlan,
    private readonly coding: Coding,
    expectedBytes: number,
    private readonly outlet: BodyOutlet,
  ) {
    this.#maxWireBytes = Math.min(AT_ONCE.wireBytes, plan.maxBytes);
    this.#wire = new GrowingBuffer(Math.min(expectedBytes, this.#maxWireBytes));
  }

  write(chunk: Buffer): boolean {
    if (this.#streaming || this.#wire.length + chunk.length > this.#maxWireBytes) return this.#stream().write(chunk);
    this.#wire.append(chunk);
    return true;
  }

  end(): void {
    const content = this.#streaming ? undefined : this.#decoded();
    if (content) this.outlet.finish(content, { coding: this.coding, bytes: this.#wire.bytes, content });
    else this.#stream().end();
  }

  interrupt(reason: unknown): void {
    if (this.#streaming) this.#streaming.interrupt(reason);
    else this.outlet.fail(reason);
  }

  #decoded(): Buffer | undefined {
    if (this.#wire.length === 0) return undefined;
    try {
      return decodeAtOnce(this.coding, this.#wire.bytes, Math.min(AT_ONCE.contentBytes, this.plan.maxBytes));
    } catch {
      return undefined;
    }
  }

  #stream(): StreamingSink {
    if (!this.#streaming) {
      this.#streaming = new StreamingSink(this.plan, layersOf(this.coding), this.outlet);
      this.#streaming.write(this.#wire.bytes);
    }
    return this.#streaming;
  }
}

/** For bodies that wait on zlib or the disk, and so need back-pressure. */
class StreamingSink implements BodySink {
  readonly #outlet: BodyOutlet;
  readonly #wire: Readable;

  constructor(plan: KeepingPlan, layers: Decompressor[], outlet: BodyOutlet) {
    this.#outlet = outlet;
    this.#wire = new Readable({ highWaterMark: STREAM_BUFFER_BYTES, read: () => outlet.resume() });
    this.#keep(decode(this.#wire, layers, plan.maxBytes), plan).catch((error) => outlet.fail(error));
  }

  write(chunk: Buffer): boolean {
    return this.#wire.push(chunk);
  }

  end(): void {
    this.#wire.push(null);
  }

  interrupt(reason: unknown): void {
    this.#outlet.fail(reason);
    this.#wire.destroy();
  }

  async #keep(content: AsyncIterable<Buffer>, plan: KeepingPlan): Promise<void> {
    if (plan.keep === "file") return this.#outlet.finish(await spool(upTo(plan.maxBytes, content)));
    const memory = new MemorySink(plan, 0, this.#outlet);
    for await (const chunk of content) if (!memory.write(chunk)) return;
    memory.end();
  }
}
