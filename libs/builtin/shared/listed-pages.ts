/** What the sitemap and the feed sources have in common. */
import { type ListingOptions, z } from "creel";
import { DOCUMENT_TYPES } from "./document-types.ts";
import { httpUrl } from "./params.ts";

export const listingParams = z.object({
  url: httpUrl.describe("Where the list of pages is"),
  include: z.string().optional().describe("Only pages whose URL matches this glob"),
  exclude: z.string().optional().describe("No pages whose URL matches this glob"),
  since: z
    .union([z.iso.date(), z.iso.datetime({ offset: true })], 'expected a date, such as "2026-01-31"')
    .optional()
    .describe("Only pages dated from then on, and those with no date"),
});

export function listingOptions({ include, exclude, since }: z.output<typeof listingParams>): ListingOptions {
  return { include, exclude, modifiedSince: since, accept: DOCUMENT_TYPES };
}
