import { normaliseUrl } from "../../model/identity.ts";
import { MAX_REFRESH_SECONDS, parseRefresh, type Refresh } from "../../model/refresh.ts";
import { withoutFragment } from "../../model/routes.ts";
import { isHttp } from "../../model/scope.ts";
import { blockSign } from "../../net/block-signs/block-signs.ts";
import { parseContentType } from "../../util/text/content-type.ts";
import { encodingOf } from "../../util/text/encoding.ts";

/** A page that only leads on is small, and a fetcher cannot afford to parse a large one. */
const SEARCHED_BYTES = 256 * 1024;
const TAG_BYTES = 2048;

interface Answer {
  url: string;
  status: number;
  headers: Record<string, string>;
  body: Buffer;
  /** It set the first cookie for its URL, so to ask again may give another page. */
  opensSession?: boolean;
}

/** News pages reload themselves after some minutes. This is how nearly all of them write that. */
const DELAY = /^quiv\s*=\s*["']?refresh["']?\s+content\s*=\s*["']?(\d+)/i;

/** Spares nearly every page the parser, those that refresh only without scripts or after a long time included. */
function mayHaveMetaRefresh(bytes: Buffer): boolean {
  // A search is quick where its first byte is rare.
  for (const word of ["quiv", "QUIV"]) {
    for (let at = bytes.indexOf(word); at >= 0; at = bytes.indexOf(word, at + 1)) {
      const rest = bytes.toString("latin1", at, at + 48);
      if (!/^quiv\s*=\s*["']?\s*refresh/i.test(rest) || Number(DELAY.exec(rest)?.[1]) > MAX_REFRESH_SECONDS) continue;
      if (!/<noscript>\s*<meta[^<>]*$/i.test(bytes.toString("latin1", Math.max(0, at - TAG_BYTES), at))) return true;
    }
  }
  return false;
}

async function metaRefreshOf({ url, headers, body }: Answer, chosenEncoding?: string): Promise<Refresh | null> {
  const bytes = body.subarray(0, SEARCHED_BYTES);
  if (!mayHaveMetaRefresh(bytes)) return null;
  const { PageDocument } = await import("../../extract/page/document.ts");
  // Whether the page's text can be read is for its parser to say.
  const encoding = encodingOf(body, headers["content-type"], chosenEncoding);
  const document = new PageDocument(url, headers, bytes, new Date(), encoding);
  const tags = document.select("meta[http-equiv=refresh i]:not(noscript *, noframes *, template *)", document.root);
  const refresh = tags.map(({ attribs }) => parseRefresh(attribs.content)).find(Boolean);
  return refresh ? { ...refresh, url: refresh.url && (document.urls.absolute(refresh.url) ?? "") } : null;
}

/** The refresh by which a page soon goes on to another, with an absolute URL. That of a block page is never followed. */
export async function refreshToFollow(answer: Answer, chosenEncoding?: string): Promise<Refresh | null> {
  const { url, status, headers } = answer;
  if (status >= 300 || !parseContentType(headers["content-type"]).syntax.includes("html")) return null;
  const refresh = parseRefresh(headers.refresh) ?? (await metaRefreshOf(answer, chosenEncoding));
  const to = refresh && refresh.seconds <= MAX_REFRESH_SECONDS ? URL.parse(refresh.url, url) : null;
  if (!refresh || !to || !isHttp(to) || blockSign(answer)) return null;
  const isReload = withoutFragment(normaliseUrl(to)) === withoutFragment(normaliseUrl(new URL(url)));
  return isReload && !answer.opensSession ? null : { ...refresh, url: to.href };
}
