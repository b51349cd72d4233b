/** Runs a source's page objects and steps. */

import { storableText } from "../../util/json.ts";
import { Dropped } from "../source/steps.ts";
import type { PageOutput } from "./page-output.ts";

export function emitThroughSteps(output: PageOutput, kind: string, emitted: unknown, params: unknown): void {
  let data = emitted;
  for (const step of output.source.steps) {
    data = step(data, { kind, page: output.page, params }) ?? data;
    if (data instanceof Dropped) {
      output.note(`dropped.${storableText(String(data.reason).slice(0, 200))}`);
      return;
    }
  }
  output.emit(kind, data);
}

/** The first match of each kind wins, so that a source can put its own page object before a shared one. */
export async function emitPageObjects(output: PageOutput, params: unknown): Promise<void> {
  const emitted = new Set<string>();
  for (const { kind, reads, read } of output.source.pageObjects) {
    if (emitted.has(kind) || !reads(output.page.url)) continue;
    emitted.add(kind);
    emitThroughSteps(output, kind, await read(output.page), params);
  }
}
