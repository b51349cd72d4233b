// Usage: node crawlee.js OUT_FILE all|news START_URL...
import { createWriteStream } from "node:fs";
// biome-ignore lint/correctness/noUndeclaredDependencies: this file is copied to where the benchmark installs Crawlee
import { CheerioCrawler, Configuration, LogLevel, log } from "@crawlee/cheerio";

const [outFile, task, ...startUrls] = process.argv.slice(2);
const out = createWriteStream(outFile);
log.setLevel(LogLevel.ERROR);

const crawler = new CheerioCrawler(
  {
    minConcurrency: 64,
    maxConcurrency: 64,
    useSessionPool: false,
    persistCookiesPerSession: false,
    async requestHandler({ $, request, enqueueLinks }) {
      const [url] = request.loadedUrl.split("#");
      const sections = [...$("h2")].map((h2) => $(h2).text());
      const links = task === "news" ? $("a[href]").length : undefined;
      out.write(`${JSON.stringify({ data: { url, title: $("title").first().text(), sections, links } })}\n`);
      if (task === "all" || url.endsWith("/index.html")) await enqueueLinks({ strategy: "same-origin" });
    },
  },
  new Configuration({ persistStorage: false }),
);
await crawler.run(startUrls);
out.end();
