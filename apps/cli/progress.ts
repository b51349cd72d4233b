import { styleText } from "node:util";
import type { Report } from "../../libs/ledger/reports/report.ts";
import { formatDuration } from "../../libs/util/duration.ts";
import type { Screen } from "./screen.ts";
import { figure } from "./terminal.ts";

const RATE_OVER_MS = 5000;
const LINE_EVERY_MS = 5000;
const BAR_WIDTH = 30;

/** Shows a run as it goes: a live panel on a terminal, and a plain line now and then elsewhere. */
export class Progress {
  readonly #began = performance.now();
  #samples: { at: number; pages: number }[] = [];
  #lastLine = { at: Number.NEGATIVE_INFINITY, state: "" };

  constructor(private readonly screen: Screen) {}

  show(report: Report): void {
    const now = performance.now();
    const { done, open, failed, discovered } = report.requests;
    this.#samples = [...this.#samples.filter(({ at }) => now - at < RATE_OVER_MS), { at: now, pages: done }];
    const [oldest] = this.#samples;
    const rate = oldest && now > oldest.at ? (Math.max(0, done - oldest.pages) * 1000) / (now - oldest.at) : 0;
    const figures = Object.entries({
      pages: figure(done),
      records: figure(Object.values(report.kinds).reduce((sum, count) => sum + count, 0)),
      queued: figure(open),
      retries: figure(report.network.retries),
      failed: figure(failed),
      rate: `${rate.toFixed(rate < 100 ? 1 : 0)}/s`,
      elapsed: formatDuration(now - this.#began),
    });
    const title = `${report.source}, run ${report.run}: ${report.state}`;
    if (this.screen.isTerminal) {
      this.screen.showPanel(panel(title, discovered ? 1 - open / discovered : 0, figures));
    } else if (now - this.#lastLine.at >= LINE_EVERY_MS || report.state !== this.#lastLine.state) {
      this.#lastLine = { at: now, state: report.state };
      this.screen.say(`${title}, ${figures.map(([name, value]) => `${name} ${value}`).join(", ")}`);
    }
  }
}

function panel(title: string, share: number, figures: [string, string][]): string {
  const style = (format: "bold" | "dim" | "cyan", text: string): string =>
    styleText(format, text, { stream: process.stderr });
  const filled = Math.floor(share * BAR_WIDTH);
  const row = (pick: 0 | 1): string =>
    figures
      .map((pair) => pair[pick].padEnd(Math.max(8, pair[1].length)))
      .join("  ")
      .trimEnd();
  return [
    style("bold", title),
    `${style("cyan", "━".repeat(filled))}${style("dim", "─".repeat(BAR_WIDTH - filled))} ${Math.floor(share * 100)}% of the requests found so far`,
    style("dim", row(0)),
    row(1),
    "",
  ].join("\n");
}
