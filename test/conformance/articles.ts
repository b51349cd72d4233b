import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { type Case, casesIn, pageOf } from "./set.ts";
import { type Overlap, overlapOf, summarise } from "./shingles.ts";

interface ArticleCase extends Case {
  url: string;
  article_body: string;
}

const REQUIRED_F1 = 0.965;

/** The rules were written while reading these pages, so the score shows a regression, not how well other pages are read. */
export async function scoreArticles(root: string): Promise<{ passes: boolean; report: string }> {
  const folder = join(root, "articles");
  const cases = casesIn<ArticleCase>(folder);
  const overlaps: Overlap[] = [];
  let cpuMicroseconds = 0;
  for (const { url, file, article_body } of cases) {
    const page = pageOf(url, "text/html; charset=utf-8", gunzipSync(readFileSync(join(folder, file))));
    const before = process.cpuUsage();
    const { text } = await page.article();
    const { user, system } = process.cpuUsage(before);
    cpuMicroseconds += user + system;
    overlaps.push(overlapOf(article_body, text));
  }
  const passes = summarise(overlaps).f1 >= REQUIRED_F1;
  const lines = [
    `${line("articles", overlaps)}, required F1 ${REQUIRED_F1}${passes ? "" : "  TOO LOW"}`,
    `  ${(cpuMicroseconds / 1000 / cases.length).toFixed(1)} ms of CPU a page, with parsing and warming up`,
  ];
  return { passes, report: lines.join("\n") };
}

function line(name: string, overlaps: Overlap[]): string {
  const { f1, precision, recall } = summarise(overlaps);
  const figures = `F1 ${f1.toFixed(3)}, precision ${precision.toFixed(3)}, recall ${recall.toFixed(3)}`;
  return `${name.padEnd(16)} ${String(overlaps.length).padStart(4)} pages: ${figures}`;
}
