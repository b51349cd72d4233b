// npx tsx broken-links.ts SITE [RATE]: prints each broken link of a site with the pages that have it, and then exits with 1.
import { crawl, records } from "creel";
import linkChecker from "./link-checker.ts";

const [site = "", rate = "1"] = process.argv.slice(2);
const report = await crawl(linkChecker, { params: { site, rate } });
if (report.state !== "complete") {
  console.error('The site could not be checked. "creel status link-checker" says why.');
  process.exit(3);
}

// The dataset also holds the links of any other site that was checked.
for await (const { data, provenance } of records(linkChecker)) {
  if (data.state !== "broken" || provenance.run !== report.run) continue;
  console.log([`${data.url}: ${data.reason}`, ...(data.linkedFrom as string[])].join("\n  on "));
  process.exitCode = 1;
}
