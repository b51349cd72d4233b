import { type Context, defineSource, type Page, z } from "creel";

const LINKS = "a[href], area[href], img[src], script[src], iframe[src], link[rel=stylesheet]";
/** The link may well work for a person, but Creel was not let in. */
const NOT_LET_IN = ["robots", "blocked", "refused", "address", "operator"];
const NOT_LET_IN_STATUSES = [401, 403, 429];
/** The site answered, with a file that there is no need to read. */
const NOT_READ = ["type", "too-large"];

function checkLinksOf(page: Page, { emit, follow }: Pick<Context, "emit" | "follow">): void {
  for (const url of page.links(LINKS)) {
    emit("link", { url, linkedFrom: [page.url] });
    follow(url, { handler: "linked", onError: "failed", statuses: NOT_LET_IN_STATUSES, data: { url } });
  }
}

/**
 * Gives a record for each link of a site: whether it works, and the pages that have it. The pages of other sites are
 * fetched, and their links are not. broken-links.ts prints those that are broken.
 */
export default defineSource({
  name: "link-checker",
  params: z.object({ site: z.url() }),
  tunable: ["rate"],
  start: ({ site }) => [site],
  scope: { domains: ["*"] },
  unlinked: "remove",
  records: {
    link: {
      key: "url",
      merge: true,
      schema: z.object({
        url: z.string(),
        state: z.enum(["works", "broken", "unchecked"]).default("unchecked"),
        reason: z.string().optional(),
        linkedFrom: z.array(z.string()).default([]),
      }),
      expect: { min: 0, maxDrop: 1, drift: false },
    },
  },
  handlers: {
    parse: checkLinksOf,
    linked(page, context) {
      const { emit, data, params } = context;
      if (page.status >= 300) return emit("link", { url: data.url, reason: `HTTP ${page.status}` });
      emit("link", { url: data.url, state: "works" });
      const hostOf = (url: string) => new URL(url).host.replace(/^www\./, "");
      const isOwnPage = hostOf(page.url) === hostOf(params.site) && page.headers["content-type"]?.includes("html");
      if (isOwnPage) checkLinksOf(page, context);
    },
    failed(_page, { emit, data, error: { cause, reason } }) {
      if (NOT_READ.includes(cause)) emit("link", { url: data.url, state: "works" });
      else emit("link", { url: data.url, state: NOT_LET_IN.includes(cause) ? "unchecked" : "broken", reason });
    },
  },
});
