import { type Outline, outlineOf } from "./block-signs-outline.ts";
import { type PageSign, VENDOR_HEADERS, VENDOR_PAGES } from "./block-signs-vendors.ts";

interface FetchedResponse {
  status: number;
  /** Names are in lower case. */
  headers: Record<string, string>;
  body: Buffer;
}

/** The block pages that are heavy with inlined fonts and images come with an error status. */
const MOST_BYTES = { success: 48 * 1024, error: 256 * 1024 };
const MOST_LINKS = 10;
const LINK_END = Buffer.from("</a>");

/** Every sign, a vendor's or not, holds one of these. A page with none is not worth parsing. */
const CUES =
  /captcha|challenge|turnstile|cloudf|cf[-_][bc]|cpt-|bm-verify|incapsula|gokuprops|sucuri|kpsdk|anubis|a moment|access denied|was rejected|your browser|human|robot\b|a bot|unusual traffic|automated quer/i;

/** What an interstitial asks of its visitor, or says that it is doing. */
const DEMAND = new RegExp(
  [
    "(?:verify|verifying|confirm|prove|making sure) (?:that )?you(?: a|\\W{1,3})re (?:a human|human|not a (?:ro)?bot)",
    "are you (?:a human|human|a (?:ro)?bot)",
    "(?:checking|verifying) your browser",
    "(?:complete|solve) the captcha",
    "human verification",
    "robot check",
  ].join("|"),
  "i",
);
const OPENS_WITH_DEMAND = new RegExp(`^(?:please )?(?:${DEMAND.source})`, "i");
const IS_DEMAND = new RegExp(`${OPENS_WITH_DEMAND.source}(?: to continue| before accessing \\S+)?\\W*$`, "i");

/** Headings that an interstitial has, and that an innocent page may have too. */
const STALLING =
  /^(?:just a moment|one moment,? please|please wait|one more step|attention required|access denied|security check|(?:captcha|bot|verification)(?: check| challenge| required| verification)?)\W*$/i;

const CHALLENGE_CODE = /captcha|turnstile|challenge/i;
/** Scripts with such words in their addresses that sites put on every page. */
const PASSIVE_SCRIPTS = /challenge-platform\/(?:h\/\w+\/)?scripts\/|recaptcha\/\w+\.js\?render=|awswaf\.com\S*/g;

const INTERSTITIAL_CHARACTERS = 600;
const BARE_CHARACTERS = 200;

/**
 * Names the vendor or kind of a block or challenge page, whatever its status; null for any other response.
 * A wrong answer here loses a good page, so words alone never count: the page must hold little else.
 */
export function blockSign(response: FetchedResponse): string | null {
  const { status, headers, body } = response;
  const header = VENDOR_HEADERS.find(
    (sign) => sign.value.test(headers[sign.name] ?? "") && (sign.status ?? status) === status,
  );
  if (header) return header.vendor;

  if (!isSparseHtml(response)) return null;
  const html = body.toString("latin1");
  const page = CUES.test(html) ? outlineOf(html) : null;
  if (!page) return null;
  const refuses = status === 403 || status === 429 || status === 503;
  const sign = VENDOR_PAGES.find((candidate) => (refuses || !candidate.refused) && shows(page, candidate));
  return sign?.vendor ?? (isInterstitial(page, refuses) ? "CAPTCHA or browser check" : null);
}

/** Rules out nearly every ordinary page, and reads only as far as its first few links. */
function isSparseHtml({ status, headers, body }: FetchedResponse): boolean {
  if (body.length > MOST_BYTES[status < 400 ? "success" : "error"]) return false;
  const type = headers["content-type"];
  if (type ? !/html/i.test(type) : !/^\s*</.test(body.toString("latin1", 0, 64))) return false;
  let at = -1;
  for (let links = 0; links <= MOST_LINKS; links++) {
    at = body.indexOf(LINK_END, at + 1);
    if (at < 0) return true;
  }
  return false;
}

function shows(page: Outline, { heading, text, code }: PageSign): boolean {
  const headings = page.headings.length > 0 ? page.headings : [""];
  return (
    (!heading || headings.some((found) => heading.test(found))) &&
    (!text || text.test(page.text)) &&
    (!code || code.test(page.code))
  );
}

/** It takes two things that agree: a heading, a demand, a challenge, a refusing status, or nothing else to read. */
function isInterstitial({ headings, text, code, asksForData }: Outline, refuses: boolean): boolean {
  if (asksForData || text.length > INTERSTITIAL_CHARACTERS) return false;
  const challenges = CHALLENGE_CODE.test(code.replace(PASSIVE_SCRIPTS, ""));
  const bare = text.length <= BARE_CHARACTERS;
  const demands = DEMAND.test(text);

  if (headings.some((heading) => IS_DEMAND.test(heading))) return challenges || refuses || bare;
  if (headings.some((heading) => STALLING.test(heading))) {
    return challenges || demands || (bare && /enable javascript and cookies/i.test(text));
  }
  if (demands) return refuses || (bare && OPENS_WITH_DEMAND.test(text));
  return bare && headings.length === 0 && /\s(?:g-recaptcha|h-captcha|cf-turnstile)\s/.test(code);
}
