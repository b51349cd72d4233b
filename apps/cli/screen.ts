import { lazyPackage } from "../../libs/util/lazy-package.ts";
import { printable } from "../../libs/util/printable.ts";
import type { LogSink } from "../../libs/util/telemetry/log.ts";

const IS_TERMINAL = Boolean(process.stderr.isTTY) && process.env.TERM !== "dumb";
const panels = lazyPackage<typeof import("log-update")>("log-update");

/** Standard error: messages, and on a terminal a panel that stays below them. */
export class Screen implements LogSink {
  readonly isTerminal = IS_TERMINAL;
  // A terminal that does not know its size says 0, at which nothing would be drawn.
  readonly #stream = process.stderr.rows ? process.stderr : Object.assign(process.stderr, { rows: 24, columns: 80 });
  // Hiding the cursor would install signal handlers that end the process before it has stopped cleanly.
  readonly #draw = IS_TERMINAL ? panels().createLogUpdate(this.#stream, { showCursor: true }) : undefined;
  #panel = "";

  say(text: string): void {
    if (this.#panel) this.#draw?.clear();
    process.stderr.write(`${printable(text.replace(/\n$/, ""))}\n`);
    if (this.#panel) this.#draw?.(this.#panel);
  }

  showPanel(text: string): void {
    this.#panel = text;
    this.#draw?.(text);
  }

  /** Leaves the panel's last state on the screen. */
  endPanel(): void {
    if (this.#panel) this.#draw?.done();
    this.#panel = "";
  }

  /** The report says all that the stages would. */
  info(): void {}

  warn(_fields: object, message: string): void {
    this.say(`warning: ${message}`);
  }

  error(fields: object, message: string): void {
    this.say(`error: ${"stack" in fields ? fields.stack : message}`);
  }
}
