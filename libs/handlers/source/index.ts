/** What a source imports from "creel". */

import { fileURLToPath } from "node:url";
import { isPlainObject } from "../../util/json.ts";
import { noteDefiningFile } from "./defining-file.ts";
import type { Listing, ListingOptions, RequestOptions, Source, Target } from "./types.ts";

export { z } from "zod";
export type { Article, ArticleOptions } from "../../extract/page/article.ts";
export type { DateOptions } from "../../extract/page/date.ts";
export type { FormOptions, FormRequest, FormValue, FormValues } from "../../extract/page/form.ts";
export type { MicrodataItem } from "../../extract/page/microdata.ts";
export type { Page } from "../../extract/page/page.ts";
export type { NumberOptions, PageElement, XPathValue } from "../../extract/page/scope.ts";
export type { TableRow } from "../../extract/page/table.ts";
export type * from "../../model/fetching-types.ts";
export type { FormFile } from "../../model/form.ts";
export type { CapturedResponse } from "../../model/rendering.ts";
export { secret } from "../../model/secrets.ts";
export { definePage } from "./page-objects.ts";
export { drop } from "./steps.ts";
export type * from "./types.ts";

/** Gives a source its types. It is checked when it is loaded. */
export function defineSource<
  Schemas = Record<string, unknown>,
  ParamsSchema = unknown,
  Handlers extends string = string,
  StartName extends string = string,
  Merges = unknown,
>(source: Source<Schemas, ParamsSchema, Handlers, StartName, Merges>): Source<Schemas, ParamsSchema>;
export function defineSource(source: Source): Source {
  noteDefiningFile(source, defineSource);
  return source;
}

/** The pages that a sitemap lists, through any indexes. A site's root or robots.txt stands for those named there. */
export function sitemap<Name extends string = never>(
  url: string | URL,
  options: ListingOptions<Name> = {},
): Listing<NoInfer<Name>> {
  return { ...options, listing: "sitemap", url };
}

/** The pages that an RSS, Atom or JSON feed lists. */
export function feed<Name extends string = never>(
  url: string | URL,
  options: ListingOptions<Name> = {},
): Listing<NoInfer<Name>> {
  return { ...options, listing: "feed", url };
}

/**
 * Start URLs from a text or CSV file. A row's other cells become the request's `data`, by their headers, with the
 * fields of the `data` option on top.
 * A relative path is taken from the working directory; `new URL("./urls.csv", import.meta.url)` names a file beside
 * the source.
 */
export function urlList<Name extends string = never>(
  file: string | URL,
  options: RequestOptions<Name> & { column?: string } = {},
): AsyncIterable<Target<NoInfer<Name>>> {
  const { column, data, ...request } = options;
  return {
    async *[Symbol.asyncIterator]() {
      const { readUrlList } = await import("../../extract/listings/url-list.ts");
      for await (const { url, row } of readUrlList(file instanceof URL ? fileURLToPath(file) : file, { column })) {
        yield { ...request, url, data: data === undefined || isPlainObject(data) ? { ...row, ...data } : data };
      }
    },
  };
}
