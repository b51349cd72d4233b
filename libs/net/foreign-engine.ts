import type { CustomResponse } from "../model/fetching-types.ts";
import { messageOf, ServiceError } from "../util/errors.ts";
import { type Engine, type EngineRequest, type EngineResponse, FetchFault } from "./engine.ts";
import { openSink } from "./http/body-sink.ts";
import type { Field } from "./http/connection.ts";
import { composeMessage, type Endpoint, type Message } from "./http/message.ts";
import { declaredBytesOf, headOf } from "./http/response-head.ts";
import { Watchdog } from "./http/watchdog.ts";
import { WatchdogsBySignal } from "./http/watchdogs-by-signal.ts";

export interface ForeignExchange {
  request: EngineRequest;
  target: Endpoint;
  message: Message;
  /** Aborted where the exchange is left before the end of its body. */
  signal: AbortSignal;
}

/** An HTTP client that is not Creel's own. */
export interface ForeignClient {
  /** Applies the address guard, and gives the function that sends. */
  connect(exchange: ForeignExchange): Promise<() => Promise<CustomResponse>>;
  close(): Promise<void>;
}

interface Answer {
  response: EngineResponse;
  chunks: ReturnType<typeof chunksOf>;
}

function chunksOf({ body }: CustomResponse): AsyncIterable<Uint8Array> | Uint8Array[] {
  if (typeof body === "string") return [Buffer.from(body)];
  return body instanceof Uint8Array ? [body] : body;
}

/** Puts another client under Creel's own checks of a request, time limits, decoding and size limits. */
export class ForeignEngine implements Engine {
  readonly #watchdogs = new WatchdogsBySignal();
  #closed: ServiceError | undefined;

  constructor(
    readonly name: string,
    private readonly client: ForeignClient,
    private readonly silenceTimeoutMs: number,
  ) {}

  async fetch(request: EngineRequest): Promise<EngineResponse> {
    request.signal.throwIfAborted();
    if (this.#closed) throw this.#closed;
    const { target, message } = composeMessage(request);
    const watchdog = new Watchdog(target.host, request, this.silenceTimeoutMs);
    const left = new AbortController();
    const progress = { isWhole: false };
    this.#watchdogs.add(request.signal, watchdog);
    try {
      const answer = await new Promise<Answer>((resolve, reject) => {
        watchdog.beginStep(reject);
        this.#ask({ request, target, message, signal: left.signal }, watchdog).then(resolve, reject);
      });
      answer.response.body = await this.#read(request, answer, watchdog, left.signal, progress);
      return answer.response;
    } finally {
      watchdog.dismiss();
      this.#watchdogs.delete(request.signal, watchdog);
      if (!progress.isWhole) left.abort();
    }
  }

  async close(): Promise<void> {
    this.#closed = new ServiceError(`The ${this.name} engine was closed.`);
    this.#watchdogs.stopAll(this.#closed);
    await this.client.close();
  }

  async #ask(exchange: ForeignExchange, watchdog: Watchdog): Promise<Answer> {
    const send = await this.client.connect(exchange);
    exchange.signal.throwIfAborted();
    exchange.request.onSend();
    watchdog.awaitServer();
    const sentAt = performance.now();
    try {
      const given = await send();
      const fields = Object.entries(given.headers).map(([name, value]): Field => [name.toLowerCase(), value]);
      const latencyMs = performance.now() - sentAt;
      return {
        response: { ...headOf(given.status, fields), body: null, wireBytes: 0, latencyMs },
        chunks: chunksOf(given),
      };
    } catch (error) {
      throw this.#asFault(error);
    }
  }

  #read(
    request: EngineRequest,
    { response, chunks }: Answer,
    watchdog: Watchdog,
    left: AbortSignal,
    progress: { isWhole: boolean },
  ): Promise<EngineResponse["body"]> {
    return new Promise((finish, fail) => {
      let resume = (): void => {};
      const outlet = { finish, fail, resume: () => resume() };
      const declaredBytes = declaredBytesOf(request.method, response);
      const sink = openSink(request.onHead(response), response.headers["content-encoding"], declaredBytes, outlet);
      watchdog.beginStep((reason) => sink.interrupt(reason));
      watchdog.onHead(response);
      watchdog.awaitServer();
      const pump = async (): Promise<void> => {
        for await (const chunk of chunks) {
          if (left.aborted) return;
          response.wireBytes += chunk.length;
          watchdog.excuseServer();
          await new Promise<void>((resolve) => {
            resume = resolve;
            if (sink.write(Buffer.from(chunk))) resolve();
          });
          watchdog.awaitServer();
          watchdog.onData(chunk.length);
        }
        watchdog.excuseServer();
        progress.isWhole = true;
        sink.end();
      };
      pump().catch((error) => sink.interrupt(this.#asFault(error)));
    });
  }

  #asFault(error: unknown): FetchFault {
    if (error instanceof FetchFault) return error;
    return new FetchFault("broken", `The ${this.name} engine failed: ${messageOf(error)}`);
  }
}
