/** Reads a response's traits. It runs for every page, so it searches the bytes and builds no tree. */
import { mediaTypeOf } from "../../model/media-type.ts";
import type { PageTraits, Sign } from "../../model/results.ts";
import { digest } from "../../util/digest.ts";
import { isHomePage, isSamePlace } from "./addresses.ts";
import { noticeIn, saysNoResults } from "./notices.ts";

export interface Answer {
  /** As it was asked for. */
  askedUrl: string;
  /** After redirects. */
  url: string;
  status: number;
  headers: Record<string, string>;
  bytes: Buffer;
}

const HEADING_BYTES = 400;
const TAIL_BYTES = 1024;
/** A body this small may be a bare message, with no heading. */
const MESSAGE_BYTES = 1024;
/** A page with a password field and fewer links than this is there for the form alone. */
const LOGIN_PAGE_LINKS = 10;
const LOGIN_HEADING = /\b(log|sign)[ -]?(in|on)\b/i;

function withoutTags(html: string): string {
  return html
    .replace(/<[^<>]*>/g, " ")
    .replace(/\s+/g, " ")
    .trim();
}

function headingOf(bytes: Buffer, tag: "title" | "h1"): string {
  const start = bytes.indexOf(`<${tag}`);
  if (start < 0) return "";
  const [element = ""] = bytes.toString("utf8", start, start + HEADING_BYTES).split(`</${tag}`, 1);
  return withoutTags(element);
}

function endsProperly(type: string, bytes: Buffer, tail: string): boolean {
  if (type.includes("html")) return /<\/(html|body)/i.test(tail) || bytes.lastIndexOf("</body>") >= 0;
  if (type.includes("json")) return /[}\]]\s*$/.test(tail);
  if (/[/+]xml/.test(type)) return />\s*$/.test(tail);
  if (type.includes("pdf")) return tail.includes("%%EOF");
  return !type.startsWith("text/") || tail.endsWith("\n");
}

export function hasPasswordField(bytes: Buffer): boolean {
  for (let at = bytes.indexOf("password"); at >= 0; at = bytes.indexOf("password", at + 1)) {
    if (/\stype\s*=\s*["']?$/.test(bytes.toString("latin1", Math.max(0, at - 12), at))) return true;
  }
  return false;
}

/** Many pages have a login form in their margin, so the page must have been redirected to, or be about nothing else. */
function loginFormOf({ askedUrl, url, bytes }: Answer, headings: string[]): string | undefined {
  const isRedirected = askedUrl !== url && !isSamePlace(askedUrl, url);
  if (!(isRedirected || headings.some((heading) => LOGIN_HEADING.test(heading))) || !hasPasswordField(bytes))
    return undefined;
  const { origin, pathname } = new URL(url);
  if (isRedirected) return origin + pathname.replace(/;.*/, "");
  const isBare = bytes.toString("latin1").split("</a>", LOGIN_PAGE_LINKS + 1).length <= LOGIN_PAGE_LINKS;
  return isBare ? `${origin} (${headings.join(": ")})` : undefined;
}

/** `isRead` is false for a download that is too large to look at. */
export function traitsOf(answer: Answer, isRead = true): Omit<PageTraits, "records" | "links"> {
  const { askedUrl, url, status, headers, bytes } = answer;
  const type = mediaTypeOf(headers) || "text/html";
  const isHtml = type.includes("html");
  const headings = isHtml ? [headingOf(bytes, "title"), headingOf(bytes, "h1")].filter(Boolean) : [];
  const tail = bytes.toString("latin1", Math.max(0, bytes.length - TAIL_BYTES));
  const message = headings.length === 0 && bytes.length <= MESSAGE_BYTES ? withoutTags(tail) : undefined;
  const login = isHtml ? loginFormOf(answer, headings) : undefined;
  const isEmpty = isRead && bytes.length <= TAIL_BYTES && tail.trim() === "";

  const signs: Sign[] = [];
  if (!isHtml) signs.push("notHtml");
  if (status === 206) signs.push("partial");
  if (isEmpty) signs.push("empty");
  else if (isRead && !endsProperly(type, bytes, tail)) {
    signs.push("unclosed");
    // With a length, and between two tags, the server has sent all that it meant to.
    if (!("content-length" in headers) || (isHtml && !/>\s*$/.test(tail))) signs.push("cut");
  }
  const notice = noticeIn(message === undefined ? headings : [message]);
  if (notice) signs.push(notice);
  if (isHtml && saysNoResults(bytes)) signs.push("noResults");
  if (login) signs.push("login");
  if (askedUrl !== url && isHomePage(url) && !isHomePage(askedUrl)) signs.push("home");
  return {
    heading: headings.length > 0 ? digest(...headings).slice(0, 8) : undefined,
    signs: signs.length > 0 ? signs : undefined,
    login,
  };
}
