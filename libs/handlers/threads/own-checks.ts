import type { CheckResult } from "../../model/results.ts";
import { storableText } from "../../util/json.ts";
import type { RunFigures } from "../source/types.ts";
import type { LoadedSource } from "./loaded-source.ts";
import type { OwnVerdict } from "./protocol.ts";
import { describeUserError } from "./user-error.ts";

async function runCheck(name: string, check: () => unknown): Promise<CheckResult> {
  try {
    const verdict = await check();
    const passed = verdict === true || verdict === undefined;
    return { name, passed, detail: storableText(typeof verdict === "string" ? verdict : `it returned ${verdict}`) };
  } catch (error) {
    return { name, passed: false, detail: storableText(describeUserError(error)) };
  }
}

/** Runs the checks that are the source's own code: those named, or at a run's end all, with the ids that it expects. */
export async function runOwnChecks(
  source: LoadedSource,
  figures: RunFigures<unknown>,
  names: string[] | null,
): Promise<OwnVerdict> {
  const verdict: OwnVerdict = { checks: [], expectedIds: {} };
  for (const [name, { check }] of Object.entries(source.checks)) {
    if (!names || names.includes(name)) verdict.checks.push(await runCheck(name, () => check(figures)));
  }
  for (const [kind, { expect }] of names ? [] : Object.entries(source.records)) {
    const keys = typeof expect.keys === "function" ? await expect.keys(figures.params) : expect.keys;
    if (keys) verdict.expectedIds[kind] = Array.from(keys, (key) => storableText(String(key)));
  }
  return verdict;
}
