/** The texts in which an element's date is looked for, best first. */
import { isTag, type ParentNode } from "domhandler";
import { type Piece, piecesOf } from "./pieces.ts";
import { isHidden, isStruck } from "./shown.ts";
import { textOf } from "./text.ts";
import { findElements } from "./tree.ts";

export function* dateTexts(node: ParentNode, isHtml: boolean): Generator<string> {
  if (isTag(node)) yield node.attribs.datetime ?? node.attribs.content ?? "";
  const [time] = findElements(node, ({ name, attribs }) => name === "time" && "datetime" in attribs, 1);
  yield time?.attribs.datetime ?? "";
  if (!node.children.some(isTag)) return yield textOf(node, isHtml);

  const shown = piecesOf(node, isHtml, (element) => (isHidden(element) ? "skip" : isStruck(element) ? "gap" : "read"));
  const apart = joined(shown, " ");
  yield apart;
  // An element may also hold part of a word, as a drop cap does.
  const together = joined(shown, "");
  if (together !== apart) yield together;
  const all = joined(
    piecesOf(node, isHtml, () => "read"),
    " ",
  );
  if (all !== apart) yield all;
}

/** Style sheets set the parts of a date apart, so the markup often has no space between them. */
function joined(pieces: Piece[], betweenLetters: string): string {
  const jointBefore = (piece: Piece, left: string): string => {
    if (piece.isApart) return " ";
    const ends = left.slice(-1) + piece.text.charAt(0);
    if (/^\d\d$/.test(ends)) return isOneNumeral(left, piece) ? "" : " ";
    if (/^[\p{L}\p{M}]{2}$/u.test(ends)) return betweenLetters;
    return /^[\p{L}\p{M}\d]{2}$/u.test(ends) ? " " : "";
  };
  const parts = pieces.map((piece, index) => jointBefore(piece, pieces[index - 1]?.text ?? "") + piece.text);
  return parts.join("").replace(/ +/g, " ").trim();
}

/** As in `<b>2</b>1 April`, or where each digit has its own element. */
function isOneNumeral(left: string, { text, opened, closed }: Piece): boolean {
  if (/^ ?\d$/.test(left) && /^\d ?$/.test(text)) return true;
  if ((opened.length > 0 && closed.length > 0) || /^\d+:/.test(text)) return false;
  const digits = `${/\d*$/.exec(left.slice(-5))?.[0]}${/^\d*/.exec(text)?.[0]}`;
  return digits.length === 2 || /^[12]\d{3}$/.test(digits);
}
