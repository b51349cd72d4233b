import type { Socket } from "node:net";
import type { Client, Dispatcher } from "undici";
import { codeOf } from "../../util/errors.ts";
import { lazyPackage } from "../../util/lazy-package.ts";
import { type Connection, IDLE_MS, MAX_HEAD_BYTES, type Receiver, type Transfer } from "./connection.ts";
import { HeadFilter } from "./http1-head-filter.ts";
import type { Message } from "./message.ts";

const undici = lazyPackage<typeof import("undici")>("undici");

const CLIENT_OPTIONS = {
  maxHeaderSize: MAX_HEAD_BYTES,
  // The watchdog keeps the time for both versions of HTTP.
  headersTimeout: 0,
  bodyTimeout: 0,
  keepAliveTimeout: IDLE_MS,
  keepAliveMaxTimeout: IDLE_MS,
  // Leaves this much before the time that a server names, so that no request meets its closing on the way.
  keepAliveTimeoutThreshold: 1000,
} satisfies Client.Options;

/** The socket is ours and each message has its host header, so undici has no use for an origin. */
const NO_ORIGIN = "http://unused.invalid";

export class Http1Connection implements Connection {
  readonly #socket: Socket;
  readonly #client: Client;
  readonly #onIdle: () => void;
  #receiver: Receiver | undefined;
  #headFilter: HeadFilter | undefined;

  constructor(socket: Socket, onIdle: () => void) {
    this.#socket = socket;
    this.#onIdle = onIdle;
    // Ahead of undici's own listener, which takes a reset for the proper end of a body of unknown length.
    socket.on("error", (error) => this.#break(error));

    const read = socket.read.bind(socket);
    socket.read = (size) => {
      const chunk = read(size);
      return chunk && this.#headFilter ? this.#headFilter.filter(chunk) : chunk;
    };

    this.#client = new (undici().Client)(NO_ORIGIN, {
      ...CLIENT_OPTIONS,
      // undici asks again only when the socket is gone. It cannot take an answer within the call.
      connect: (_options, callback) =>
        queueMicrotask(() => {
          if (socket.destroyed) callback(new Error("the connection was closed"), null);
          else callback(null, socket);
        }),
    });
  }

  get hasRoom(): boolean {
    return !this.#receiver && !this.#socket.destroyed;
  }

  send(message: Message, receiver: Receiver): Transfer {
    this.#receiver = receiver;
    const isCurrent = () => this.#receiver === receiver;
    let flow: Dispatcher.DispatchController | undefined;
    this.#client.dispatch(message, {
      onRequestStart: (controller) => {
        flow = controller;
        this.#headFilter = new HeadFilter();
        if (isCurrent() && receiver.onSend()) return;
        if (isCurrent()) this.#release();
        // Throwing, unlike aborting, makes undici drop the request and keep the socket.
        throw new Error("The request was held back");
      },
      onResponseStart: (_controller, status, headers) => {
        if (isCurrent() && status >= 200) receiver.onHead(status, Object.entries(headers));
      },
      onResponseData: (controller, chunk) => {
        if (isCurrent() && !receiver.onData(chunk)) controller.pause();
      },
      onResponseEnd: () => {
        if (!isCurrent()) return;
        this.#release();
        receiver.onEnd();
      },
      onResponseError: (_controller, error) => {
        if (isCurrent()) this.#break(error);
      },
    });
    // Not undici's abort, after which the end of a paused body can fail an assertion that nothing catches.
    const cancel = () => isCurrent() && this.close();
    return { resume: () => isCurrent() && flow?.resume(), cancel, abandon: cancel };
  }

  close(): void {
    this.#receiver = undefined;
    this.#socket.destroy();
  }

  #release(): void {
    this.#receiver = undefined;
    this.#onIdle();
  }

  #break(error: Error): void {
    const receiver = this.#receiver;
    this.close();
    const overflowed = codeOf(error) === "UND_ERR_HEADERS_OVERFLOW";
    receiver?.onBreak(overflowed ? new Error(`its head is larger than ${MAX_HEAD_BYTES / 1024} KiB`) : error);
  }
}
