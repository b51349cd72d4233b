import { type ClientHttp2Session, type ClientHttp2Stream, connect, constants } from "node:http2";
import type { Socket } from "node:net";
import { type Connection, type Field, IDLE_MS, MAX_HEAD_BYTES, type Receiver, type Transfer } from "./connection.ts";
import type { Message } from "./message.ts";

const MAX_STREAMS = 100;
/** What a paused stream may still send us. Smaller windows would slow downloads from far away. */
const STREAM_WINDOW_BYTES = 1024 * 1024;
/** The largest there is, as the streams' windows bound memory. Node servers drop an END_STREAM that this holds up. */
const SESSION_WINDOW_BYTES = 2 ** 31 - 1;

const SESSION_OPTIONS = {
  settings: { enablePush: false, initialWindowSize: STREAM_WINDOW_BYTES, maxHeaderListSize: MAX_HEAD_BYTES },
  maxHeaderListPairs: MAX_HEAD_BYTES / 32,
  // In megabytes. Node counts request bodies against it, and past it resets the streams of a healthy session.
  maxSessionMemory: 1024,
};

/**
 * Built on node:http2 itself. undici 7's client takes a reset stream for a whole body, and meets a GOAWAY by failing
 * one request and sending the others again.
 */
export class Http2Connection implements Connection {
  readonly #socket: Socket;
  readonly #session: ClientHttp2Session;
  readonly #onIdle: () => void;
  readonly #idleTimer = setTimeout(() => this.#streams === 0 && this.close(), IDLE_MS).unref();
  #streams = 0;
  /** One, until the server has named its limit. */
  #maxStreams = 1;
  #retired = false;

  constructor(socket: Socket, onIdle: () => void) {
    this.#socket = socket;
    this.#onIdle = onIdle;
    this.#session = connect("https://unused.invalid", { ...SESSION_OPTIONS, createConnection: () => socket })
      .once("connect", (session) => session.destroyed || session.setLocalWindowSize(SESSION_WINDOW_BYTES))
      .on("remoteSettings", ({ maxConcurrentStreams = MAX_STREAMS }) => {
        this.#maxStreams = Math.min(maxConcurrentStreams, MAX_STREAMS);
      })
      .on("goaway", () => this.#retire())
      // Each stream hears of the error for itself.
      .on("error", () => this.#retire());
    this.#session.unref();
    socket.once("close", () => clearTimeout(this.#idleTimer));
  }

  get hasRoom(): boolean {
    return this.#isOpen && this.#streams < this.#maxStreams;
  }

  get #isOpen(): boolean {
    return !this.#retired && !this.#session.destroyed && !this.#socket.destroyed;
  }

  send(message: Message, receiver: Receiver): Transfer {
    if (!this.#isOpen) receiver.onBreak(new Error("the connection was closed"));
    else if (!receiver.onSend()) this.#noteIfIdle();
    else return this.#follow(this.#request(message), receiver);
    return { resume() {}, cancel() {}, abandon() {} };
  }

  close(): void {
    this.#session.destroy();
    this.#socket.destroy();
  }

  #request({ method, path, headers: { host, ...headers }, body }: Message): ClientHttp2Stream {
    if (body || method === "POST" || method === "PUT") headers["content-length"] = String(body?.length ?? 0);
    const pseudoHeaders = { ":method": method, ":authority": host, ":scheme": "https", ":path": path };
    const stream = this.#session.request({ ...pseudoHeaders, ...headers }, { endStream: !body });
    if (body) stream.end(body);
    return stream;
  }

  #follow(stream: ClientHttp2Stream, receiver: Receiver): Transfer {
    this.#streams++;
    let isCurrent = true;
    let isWhole = false;
    const release = (): boolean => {
      if (!isCurrent) return false;
      isCurrent = false;
      if (!isWhole || !stream.writableFinished) stream.close(constants.NGHTTP2_CANCEL);
      stream.resume();
      this.#streams--;
      this.#noteIfIdle();
      return true;
    };
    const onBreak = (error = new Error("the stream was reset")) => release() && receiver.onBreak(error);

    // Node ends a stream alike for END_STREAM and for a reset. Only the first comes before the stream is closed.
    const push = stream.push.bind(stream);
    stream.push = (chunk) => {
      if (chunk === null && !stream.closed) {
        isWhole = true;
        // What is still buffered would be lost if the server now closed the session.
        stream.resume();
      }
      return push(chunk);
    };

    stream
      .on("response", (headers, _flags, rawHeaders: string[] = []) => {
        if (isCurrent) receiver.onHead(Number(headers[":status"]), fieldsOf(rawHeaders));
        // No sooner: Node reports the head a tick late, and would let the first data overtake it.
        stream.on("data", (chunk: Buffer) => {
          if (isCurrent && !receiver.onData(chunk) && isCurrent && !isWhole) stream.pause();
        });
      })
      .on("end", () => (isWhole ? release() && receiver.onEnd() : onBreak()))
      .on("error", onBreak)
      .on("close", () => isCurrent && onBreak());
    return { resume: () => stream.resume(), cancel: release, abandon: () => release() && this.#retire() };
  }

  /** Takes no more requests, and closes when those under way have ended. */
  #retire(): void {
    this.#retired = true;
    this.#noteIfIdle();
  }

  #noteIfIdle(): void {
    if (this.#streams > 0) return;
    if (this.#isOpen) {
      this.#idleTimer.refresh();
      this.#onIdle();
    } else {
      // Not from inside a callback of nghttp2, which is still using the session.
      setImmediate(() => this.close());
    }
  }
}

/** From the raw list, since Node's object keeps only the first of some repeated headers. */
function* fieldsOf(rawHeaders: string[]): Generator<Field> {
  for (const [index, name] of rawHeaders.entries()) {
    if (index % 2 === 0 && !name.startsWith(":")) yield [name, rawHeaders[index + 1]];
  }
}
