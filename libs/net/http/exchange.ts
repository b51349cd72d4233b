import { type CodedBody, type EngineRequest, type EngineResponse, FetchFault } from "../engine.ts";
import { type BodyOutlet, type BodySink, openSink } from "./body-sink.ts";
import type { Connection, Field, Receiver, Transfer } from "./connection.ts";
import type { Message } from "./message.ts";
import { declaredBytesOf, headOf } from "./response-head.ts";
import type { Watchdog } from "./watchdog.ts";

export type Hooks = Pick<EngineRequest, "onSend" | "onHead">;

/** Sends `message` and reads its response. Gives nothing if the connection turned out closed before `onSend`. */
export function exchange(
  connection: Connection,
  message: Message,
  hooks: Hooks,
  watchdog: Watchdog,
): Promise<EngineResponse | undefined> {
  return new Promise((resolve, reject) => new Exchange(connection, message, hooks, watchdog, resolve, reject).start());
}

class Exchange implements Receiver, BodyOutlet {
  #transfer: Transfer | undefined;
  #sentAt: number | undefined;
  #response: EngineResponse | undefined;
  #declaredBytes: number | undefined;
  #sink: BodySink | undefined;
  #paused = false;
  #settled = false;

  constructor(
    private readonly connection: Connection,
    private readonly message: Message,
    private readonly hooks: Hooks,
    private readonly watchdog: Watchdog,
    private readonly resolve: (response: EngineResponse | undefined) => void,
    private readonly reject: (reason: unknown) => void,
  ) {}

  start(): void {
    this.watchdog.beginStep((reason) => {
      // A connection that has gone quiet may be dead, and would then swallow every later request too.
      if (reason instanceof FetchFault && reason.kind === "timeout") this.#transfer?.abandon();
      this.#interrupt(reason);
    });
    this.#transfer = this.connection.send(this.message, this);
  }

  onSend(): boolean {
    try {
      if (!this.#settled) this.hooks.onSend();
    } catch (error) {
      // Nothing was written, so there is no transfer to cancel and the connection lives on.
      this.#transfer = undefined;
      this.fail(error);
    }
    this.#sentAt = performance.now();
    this.watchdog.awaitServer();
    return !this.#settled;
  }

  onHead(status: number, fields: Iterable<Field>): void {
    this.watchdog.awaitServer();
    const latencyMs = performance.now() - (this.#sentAt ?? 0);
    const head = headOf(status, fields);
    this.watchdog.onHead(head);
    const { headers, setCookies } = head;
    this.#response = { status, headers, setCookies, body: null, coded: undefined, wireBytes: 0, latencyMs };
    this.#declaredBytes = declaredBytesOf(this.message.method, head);
    try {
      const plan = this.hooks.onHead(head);
      if (!this.#settled) this.#sink = openSink(plan, headers["content-encoding"], this.#declaredBytes, this);
    } catch (error) {
      this.fail(error);
    }
  }

  onData(chunk: Buffer): boolean {
    if (!this.#response || !this.#sink) {
      this.onBreak(new Error("its body came before its head"));
      return true;
    }
    this.#response.wireBytes += chunk.length;
    this.#paused = !this.#sink.write(chunk);
    if (this.#paused) this.watchdog.excuseServer();
    else this.watchdog.awaitServer();
    if (this.#response.wireBytes !== this.#declaredBytes) this.watchdog.onData(chunk.length);
    return !this.#paused;
  }

  onEnd(): void {
    this.#paused = false;
    this.watchdog.excuseServer();
    if (this.#sink) this.#sink.end();
    else this.onBreak(new Error("it ended without a head"));
  }

  onBreak({ message: cause }: Error): void {
    if (this.#sentAt === undefined) this.resolve(undefined);
    // All that was promised has come. undici objects when a 304 has a length, or a socket closes during a pause.
    else if (this.#sink && this.#response?.wireBytes === this.#declaredBytes) this.onEnd();
    else {
      const what = this.#response ? "was cut short" : "did not come whole";
      this.#interrupt(new FetchFault("broken", `The answer from ${this.message.headers.host} ${what}: ${cause}`));
    }
  }

  resume(): void {
    if (!this.#paused) return;
    this.#paused = false;
    this.watchdog.awaitServer();
    this.#transfer?.resume();
  }

  finish(body: EngineResponse["body"], coded?: CodedBody): void {
    if (this.#response && this.#settle()) {
      this.#response.body = body;
      this.#response.coded = coded;
      this.resolve(this.#response);
    } else if (body && !Buffer.isBuffer(body)) {
      // The call was stopped during the last write. Nobody is left to hear if the file will not close.
      body.discard().catch(() => {});
    }
  }

  fail(reason: unknown): void {
    if (this.#settle()) this.reject(reason);
  }

  #interrupt(reason: unknown): void {
    if (this.#sink) this.#sink.interrupt(reason);
    else this.fail(reason);
  }

  #settle(): boolean {
    if (this.#settled) return false;
    this.#settled = true;
    this.#transfer?.cancel();
    return true;
  }
}
