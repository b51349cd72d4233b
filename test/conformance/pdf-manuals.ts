/** Scores the text of PDFs against the same manuals in HTML, for Creel and for Poppler's `pdftotext`. */
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { pageOf } from "./set.ts";
import { overlapOf, summarise } from "./shingles.ts";

const USAGE = "Usage: npx tsx test/conformance/pdf-manuals.ts PDF HTML [PDF HTML]...\nEach HTML is a file or a folder.";

async function textOfHtml(path: string): Promise<string> {
  const names = statSync(path).isDirectory() ? readdirSync(path).filter((name) => /\.html?$/.test(name)) : [""];
  const pages = names.map((name) => pageOf(null, "text/html", readFileSync(join(path, name))));
  const articles = await Promise.all(pages.map((page) => page.article({ selector: "body" })));
  return articles.map(({ text }) => text).join("\n");
}

function figures(expected: string, text: string): string {
  const { f1, precision, recall } = summarise([overlapOf(expected.normalize("NFKC"), text.normalize("NFKC"))]);
  return `F1 ${f1.toFixed(3)}, precision ${precision.toFixed(3)}, recall ${recall.toFixed(3)}`;
}

const paths = process.argv.slice(2);
if (paths.length === 0 || paths.length % 2 === 1) {
  console.error(USAGE);
  process.exit(2);
}
for (let index = 0; index < paths.length; index += 2) {
  const [pdf = "", html = ""] = paths.slice(index);
  const bytes = pdf.endsWith(".gz") ? gunzipSync(readFileSync(pdf)) : readFileSync(pdf);
  const expected = await textOfHtml(html);
  const { text, anchors = [] } = await pageOf(null, null, bytes).article();
  const poppler = execFileSync("pdftotext", ["-", "-"], { input: bytes, maxBuffer: 2 ** 30 }).toString();
  console.log(`${pdf}, ${anchors.length} pages with text`);
  console.log(`  Creel      ${figures(expected, text)}\n  pdftotext  ${figures(expected, poppler)}`);
}
