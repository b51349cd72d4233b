import { PageDocument } from "../../extract/page/document.ts";
import { metaTagsOf } from "../../extract/page/metadata.ts";
import { USAGE_HEADERS, type Usage } from "../../model/usage.ts";
import { type Statements, usageOf } from "../../model/usage-signals.ts";
import { parseContentType } from "../../util/text/content-type.ts";

const SEARCHED_BYTES = 512 * 1024;
const TAG_BYTES = 4096;
const IN_META_TAG = /noai\b|tdm-(?:reservation|policy)/gi;

type Answer = Pick<Statements, "url" | "headers">;

/** Parses only as far as a tag that matters may be, and apart from the handler's tree, which that may have changed. */
function usageMetaTags({ url, headers }: Answer, bytes: Buffer): [string, string][] {
  if (!parseContentType(headers["content-type"]).syntax.includes("html")) return [];
  const last = [...bytes.toString("latin1", 0, SEARCHED_BYTES).matchAll(IN_META_TAG)].at(-1);
  if (!last) return [];
  // The tags are ASCII, which any page can be read for.
  return metaTagsOf(new PageDocument(url, headers, bytes.subarray(0, last.index + TAG_BYTES), new Date(), "UTF-8"));
}

/** `metaMarkup`, where it is known, spares nearly every page a search of all its bytes. */
export function pageUsage(response: Answer, bytes: Buffer, userAgent: string, metaMarkup?: string): Usage | undefined {
  const { url, headers } = response;
  const metas = metaMarkup?.search(IN_META_TAG) === -1 ? [] : usageMetaTags(response, bytes);
  const maySay = metas.length > 0 || "x-robots-tag" in headers || USAGE_HEADERS.some((name) => name in headers);
  return maySay ? usageOf({ url, headers, metas, userAgent }) : undefined;
}
