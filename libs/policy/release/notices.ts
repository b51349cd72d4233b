/** Pages that answer 200 and say that they have nothing to show. Only English is known; look-alikes.ts catches the rest. */

const SITE = "(?:(?:this|the|our) )?(?:web ?site|site|shop|store|service|server|page)";

/** Each must be a whole phrase of a heading, so that an article about maintenance is none. */
const OUTAGE = new RegExp(
  `^(?:${[
    `(?:(?:we\\W{1,2}re|we are|${SITE}(?: is)?) )?(?:(?:currently|temporarily|briefly) )?` +
      "(?:(?:down|closed|offline|unavailable) for|under|undergoing|performing|doing) (?:\\w+ ){0,2}maintenance",
    "(?:scheduled |site |system )?maintenance(?: mode| in progress| page)?",
    "(?:we\\W{1,2}ll |we will )?be (?:right back|back (?:soon|shortly))",
    "back (?:soon|shortly)",
    `(?:503 )?${SITE}(?: is)?(?: temporarily| currently)? (?:unavailable|offline|down)`,
    "(?:database|server|application|fatal|500 internal server|internal server|internal)(?: connection)? error",
    "error establishing a database connection",
    "(?:502 )?bad gateway",
    "something went wrong",
    "an (?:unexpected )?error (?:has )?occurred",
  ].join("|")})$`,
  "i",
);
const NOT_FOUND = /^(?:(?:error )?404|(?:(?:error )?404 )?(?:(?:page|file|product|item|article) )?not found)$/i;
/** An API's own error, which has no other content. */
const JSON_ERROR =
  /^\{(?:[^{}[\]]*,)?\s*"(?:errors?"\s*:\s*(?:"[^"]|true|\{\s*"|\[\s*["{])|status"\s*:\s*"(?:error|fail))/;
const PHRASE_BREAK = /\s*[|:.,!·–—]\s*|\s+-\s+/;

export function noticeIn(texts: string[]): "outage" | "notFound" | undefined {
  for (const text of texts) {
    if (JSON_ERROR.test(text)) return /not.?found/i.test(text) ? "notFound" : "outage";
    for (const phrase of text.split(PHRASE_BREAK, 4)) {
      if (OUTAGE.test(phrase)) return "outage";
      if (NOT_FOUND.test(phrase)) return "notFound";
    }
  }
  return undefined;
}

const TAG_END = ">".charCodeAt(0);
const NO = Buffer.from("No");
const NO_RESULTS = /^No(?:thing (?:was )?found| (?:\w+ )?(?:results|matches|products|items|posts|articles)\b)/;

export function saysNoResults(html: Buffer): boolean {
  // A search is quick where its first byte is rare.
  for (let at = html.indexOf(NO, 1); at >= 0; at = html.indexOf(NO, at + 1)) {
    if (html[at - 1] === TAG_END && NO_RESULTS.test(html.toString("latin1", at, at + 39))) return true;
  }
  return false;
}
