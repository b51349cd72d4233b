import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Page } from "../../libs/extract/page/page.ts";

/** What every line of a set's `cases.jsonl` has. */
export interface Case {
  id: string;
  file: string;
}

/** The cases that are scored together. */
export interface Group {
  name: string;
  /** The share that must pass. A group that is only reported has none. */
  required?: number;
}

/** How the cases in one folder are scored. */
export interface CaseSet<SetCase extends Case> {
  folder: string;
  groupOf(testCase: SetCase): Group;
  passes(testCase: SetCase, bytes: Buffer): boolean | Promise<boolean>;
}

export interface Score extends Group {
  cases: number;
  /** Ids, each with the error where one was thrown. */
  failures: string[];
}

export function casesIn<SetCase extends Case>(folder: string): SetCase[] {
  const lines = readFileSync(join(folder, "cases.jsonl"), "utf8").split("\n").filter(Boolean);
  if (lines.length === 0) throw new Error(`${folder} has no cases`);
  return lines.map((line) => JSON.parse(line));
}

export async function scoreSet<SetCase extends Case>(root: string, set: CaseSet<SetCase>): Promise<Score[]> {
  const folder = join(root, set.folder);
  const scores = new Map<string, Score>();
  for (const testCase of casesIn<SetCase>(folder)) {
    const group = set.groupOf(testCase);
    const name = `${set.folder}, ${group.name}`;
    const score = scores.get(name) ?? { ...group, name, cases: 0, failures: [] };
    scores.set(name, score);
    score.cases++;
    const bytes = readFileSync(join(folder, testCase.file));
    try {
      if (!(await set.passes(testCase, bytes))) score.failures.push(testCase.id);
    } catch (error) {
      score.failures.push(`${testCase.id} (${error})`);
    }
  }
  return [...scores.values()];
}

/** The page that a handler would be given. With no address, it has one against which nothing resolves. */
export function pageOf(url: string | null, contentType: string | null, bytes: Buffer): Page {
  const headers: Record<string, string> = contentType ? { "content-type": contentType } : {};
  return new Page({ url: url ?? "about:blank", status: 200, headers, fetchedAt: new Date(), bytes });
}

export function serialised(url: string): string {
  return URL.parse(url)?.href ?? url;
}
