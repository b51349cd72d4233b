import { EndlessBody, type EngineRequest, FetchFault, type ResponseHead } from "../engine.ts";
import { BodyProgress } from "./body-progress.ts";

/** Ends one call to `fetch` early, whatever step it is at. A single timer serves all of its time limits. */
export class Watchdog {
  readonly #host: string;
  readonly #timeoutMs: number;
  readonly #silenceTimeoutMs: number;
  readonly #dripMs: number;
  readonly #startedAt = performance.now();
  #timer: NodeJS.Timeout;
  #body: BodyProgress | undefined;
  #waitingSince: number | undefined;
  #stopped: { reason: unknown } | undefined;
  #interrupt: ((reason: unknown) => void) | undefined;

  constructor(host: string, { timeoutMs, dripMs = 0, silenceMs = 0 }: EngineRequest, leastSilenceMs: number) {
    const silenceTimeoutMs = Math.max(silenceMs, leastSilenceMs);
    this.#dripMs = Math.max(dripMs, silenceTimeoutMs);
    this.#host = host;
    this.#timeoutMs = timeoutMs;
    this.#silenceTimeoutMs = silenceTimeoutMs;
    this.#timer = setTimeout(() => this.#check(), Math.min(timeoutMs, silenceTimeoutMs));
  }

  /** Names what ends the step that begins now. That happens at once if the call was stopped already. */
  beginStep(interrupt: (reason: unknown) => void): void {
    this.#interrupt = interrupt;
    if (this.#stopped) interrupt(this.#stopped.reason);
  }

  /** Counts silence from now. */
  awaitServer(): void {
    this.#waitingSince = performance.now();
  }

  /** Stops counting silence, because it is not the server that we wait for. */
  excuseServer(): void {
    this.#waitingSince = undefined;
  }

  onHead(head: ResponseHead): void {
    this.#body = new BodyProgress(head, performance.now(), this.#dripMs);
    if (Number.isFinite(this.#body.streamEndsAt)) this.#timer = this.#checkAgain(0);
  }

  onData(bytes: number): void {
    if (this.#body?.addPiece(bytes, performance.now()))
      this.#giveUp(`it dripped at under 1 kB a second for ${this.#dripMs / 1000} s`);
  }

  stop(reason: unknown): void {
    if (this.#stopped) return;
    this.#stopped = { reason };
    this.#interrupt?.(reason);
  }

  dismiss(): void {
    clearTimeout(this.#timer);
  }

  #check(): void {
    const now = performance.now();
    const totalLeftMs = this.#startedAt + this.#timeoutMs - now;
    const silenceLeftMs = (this.#waitingSince ?? now) + this.#silenceTimeoutMs - now;
    const streamEndsAt = this.#body?.streamEndsAt ?? Number.POSITIVE_INFINITY;
    const leftMs = Math.min(totalLeftMs, silenceLeftMs, streamEndsAt - now);
    if (leftMs > 0) this.#timer = this.#checkAgain(Math.ceil(leftMs));
    else if (Number.isFinite(streamEndsAt))
      this.#giveUp(`it is an event stream, still open after ${Math.round((now - this.#startedAt) / 1000)} s`);
    else if (totalLeftMs > 0) this.#timeOut("was silent for", this.#silenceTimeoutMs);
    else if (this.#body?.looksEndless(now, this.#timeoutMs))
      this.#giveUp(`it was still coming at the limit of ${this.#timeoutMs / 1000} s`);
    else this.#timeOut("did not finish its answer within", this.#timeoutMs);
  }

  #checkAgain(ms: number): NodeJS.Timeout {
    clearTimeout(this.#timer);
    return setTimeout(() => this.#check(), ms);
  }

  #giveUp(why: string): void {
    this.stop(new EndlessBody(`The answer from ${this.#host} does not end: ${why}`));
  }

  #timeOut(what: string, limitMs: number): void {
    this.stop(new FetchFault("timeout", `${this.#host} ${what} the limit of ${limitMs / 1000} s`));
  }
}
