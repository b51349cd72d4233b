import { quote } from "../../util/text/quote.ts";

const HOST = String.raw`(?:[\p{L}\d-]+\.)+\p{L}{2,}|localhost|\d+\.\d+\.\d+\.\d+`;
/** The slashes after any scheme, a mistyped or other start of a URL, a bare path, or a bare host. */
const MEANT_AS_URL = new RegExp(
  [
    String.raw`:[/\\][/\\]`,
    String.raw`^\W*(?:h?t+p+s?[:;/]|mailto:|www\.)`,
    String.raw`^\.{0,2}/\w`,
    String.raw`^\W*(?:${HOST})(?::\d+)?(?:[/?#,;]|$)`,
  ].join("|"),
  "iu",
);

/** Enough to tell what a cell was meant as. */
const TELLING_CHARACTERS = 300;

export function isUrl(cell: string): boolean {
  return /^https?:\/\/(?!https?[:/])[^\s/][^\t\r\n]*$/i.test(cell) && URL.parse(cell) !== null;
}

/** True of `example.com/a` and `htp://example.com`, and not of a title, a note or a total. */
export function isMeantAsUrl(cell: string): boolean {
  return MEANT_AS_URL.test(cell.slice(0, TELLING_CHARACTERS));
}

/** Takes off white space, and the invisible characters that come along when a link is copied. */
export function tidy(cell: string): string {
  return /[^\s\p{Cf}](?:.*[^\s\p{Cf}])?/su.exec(cell)?.[0] ?? "";
}

/** For a message, without any password in it. */
export function shown(cell: string): string {
  return quote(cell.replace(/[^\s/:@]{0,100}:[^\s/]{0,300}@/g, "…@"));
}
