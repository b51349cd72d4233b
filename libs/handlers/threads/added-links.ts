import type { Addition } from "../../model/additions.ts";
import { addCount } from "../../model/counts.ts";
import { emptyResult, type PageResult } from "../../model/results.ts";
import { routeOf, withoutFragment } from "../../model/routes.ts";
import type { LoadedSource } from "./loaded-source.ts";
import { RequestTemplate } from "./request-template.ts";

/** Added URLs are no start URLs: they are in scope only where a link would be, and open no address that is guarded. */
export function addedLinks(source: LoadedSource, { handler, urls }: Addition): PageResult {
  const result = emptyResult();
  for (const { url, data } of urls) {
    const template =
      data === undefined ? RequestTemplate.plain(source, handler) : RequestTemplate.from(source, { data }, handler);
    const link = source.links.to(withoutFragment(url) + (template.keepsRoutes ? routeOf(url) : ""), template, "data");
    if (typeof link === "string") addCount(result.counts, `scope.${link}`);
    else result.links.push(link);
  }
  return result;
}
