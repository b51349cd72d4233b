import { messageOf } from "../../libs/util/errors.ts";
import { scoreArticles } from "./articles.ts";
import { charsets } from "./charsets.ts";
import { feeds } from "./feeds.ts";
import { robots } from "./robots.ts";
import { type Score, scoreSet } from "./set.ts";
import { sitemaps } from "./sitemaps.ts";
import { structured } from "./structured.ts";

const USAGE = `Usage: npm run conformance -- DIR
DIR holds the folders robots, charsets, sitemaps, feeds, structured and articles, each with its cases.jsonl.`;

async function scoreAll(root: string): Promise<Score[]> {
  return [
    ...(await scoreSet(root, robots)),
    ...(await scoreSet(root, charsets)),
    ...(await scoreSet(root, sitemaps)),
    ...(await scoreSet(root, feeds)),
    ...(await scoreSet(root, structured)),
  ];
}

function fallsShort({ cases, failures, required = 0 }: Score): boolean {
  return (cases - failures.length) / cases < required;
}

function report(scores: Score[]): string {
  const line = (name: string, ...figures: string[]) =>
    name.padEnd(32) + figures.map((text) => text.padStart(10)).join("");
  const rows = scores.map((score) => {
    const { name, cases, failures, required } = score;
    const passed = cases - failures.length;
    const share = `${((100 * passed) / cases).toFixed(1)}%`;
    const row = line(name, `${passed}/${cases}`, share, required ? `${100 * required}%` : "-");
    return fallsShort(score) ? `${row}  TOO LOW` : row;
  });
  const failed = scores.flatMap(({ name, failures }) => failures.map((id) => `Not passed in ${name}: ${id}`));
  return [line("Set", "Passed", "Share", "Required"), ...rows, "", ...failed].join("\n");
}

try {
  const root = process.argv[2];
  if (!root) throw new Error("No folder was given.");
  const scores = await scoreAll(root);
  const articles = await scoreArticles(root);
  console.log(`${report(scores)}\n\n${articles.report}`);
  process.exitCode = scores.some(fallsShort) || !articles.passes ? 1 : 0;
} catch (error) {
  console.error(`${messageOf(error)}\n${USAGE}`);
  process.exitCode = 2;
}
