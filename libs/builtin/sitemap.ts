import { defineSource, sitemap } from "creel";
import { emitArticle } from "./shared/article.ts";
import { listingOptions, listingParams } from "./shared/listed-pages.ts";

export default defineSource({
  name: "sitemap",
  description: "The pages that a sitemap lists, as Markdown",
  params: listingParams,
  tunable: ["rate", "concurrency", "maxPages", "encoding"],
  start: (params) => [sitemap(params.url, listingOptions(params))],
  // A sitemap may be served from another host than its pages, and no link is followed beyond those.
  scope: { domains: ["*"] },
  records: { page: { key: "url" } },
  handlers: { parse: emitArticle },
});
