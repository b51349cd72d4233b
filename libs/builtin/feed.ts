import { defineSource, feed } from "creel";
import { emitArticle } from "./shared/article.ts";
import { listingOptions, listingParams } from "./shared/listed-pages.ts";

export default defineSource({
  name: "feed",
  description: "The pages that an RSS, Atom or JSON feed lists, as Markdown",
  params: listingParams,
  tunable: ["rate", "concurrency", "maxPages", "encoding"],
  start: (params) => [feed(params.url, listingOptions(params))],
  // A feed may be served from another host than its pages, and no link is followed beyond those.
  scope: { domains: ["*"] },
  records: { page: { key: "url" } },
  handlers: { parse: emitArticle },
});
