/** The text in which an element's number is looked for: what a reader sees, with its parts joined as they are meant. */
import { type Element, isTag, type ParentNode } from "domhandler";
import { CURRENCY_LIKE, isCurrency } from "./currency.ts";
import { type Piece, piecesOf, type Treatment } from "./pieces.ts";
import { classWords, isHidden, isSpokenOnly, isStruck } from "./shown.ts";
import { rawTextOf } from "./text.ts";

/** Keeps the digits of two cells from being read as one number. */
export const APART = " | ";
export const RAISED = "^";
/** Arabic has a decimal mark of its own, which is never in doubt. */
export const SURE_DECIMAL = "٫";

const CENTS_WORD =
  / (?:cents?|centimes|centavos|pence|pennies|penny|frac|fraction|fractional|dec|decimals?|minor|mantissa) /;
const WHOLE_WORD = / (?:whole|integer|int|dollars|euros|pounds|major|characteristic) /;
const SMALL_STYLE = /vertical-align\s*:\s*(?:super|top|text-top)|font-size/i;
const CURRENCY_BEFORE = new RegExp(String.raw`(?<!\p{L})(${CURRENCY_LIKE})[ |^]*[-−]?\d[\d.,' ]*[ |]*$`, "u");
const CURRENCY_AFTER = new RegExp(`^[ |]*(${CURRENCY_LIKE})(?!\\p{L})`, "u");
const NEARBY = 40;

type Tag = () => string | undefined;

export function numberText(node: ParentNode, isHtml: boolean, tag: Tag): string {
  const [only, second] = node.children;
  if (only?.type === "text" && !second) return only.data.replace(/\s+/g, " ").trim();

  const met = { hidden: false, struck: false, spoken: false };
  const read = (left: Partial<typeof met>): string => {
    const pieces = piecesOf(node, isHtml, (element): Treatment => {
      const kind = isSpokenOnly(element) ? "spoken" : isHidden(element) ? "hidden" : isStruck(element) && "struck";
      if (!kind && element.attribs["aria-hidden"] !== "true") return "read";
      if (kind === "hidden") {
        met.hidden = true;
        return left.hidden ? "skip" : "apart";
      }
      if (!/\p{Nd}/u.test(rawTextOf(element))) return "read";
      if (kind) met[kind] = true;
      return kind && left[kind] ? "gap" : "apart";
    });
    return joined(pieces, { node, tag, hasDecoys: met.hidden });
  };

  const shown = read({ hidden: true, struck: true });
  if (!met.struck) return shown || !met.hidden ? shown : read({});
  // Shops say the struck price again for screen readers.
  const current = [met.spoken ? read({ hidden: true, struck: true, spoken: true }) : "", shown].find(hasDigit);
  // A dash or a discount may stand between the old price and the new.
  if (current) return current.replace(/^\p{Pd} |^[^\d]{0,12}\d{1,3} ?%\)?(?=\D{0,20}\d)/u, "");
  // The only number is read even if it is struck, unless words have replaced it, as in "<del>$5</del> Free".
  const all = read({ hidden: true });
  const after = all.includes(APART) ? all.slice(all.lastIndexOf(APART) + APART.length) : "";
  return /\p{L}{4}/u.test(after) && !hasDigit(after) && !isCurrency(after, tag) ? shown : all;
}

function hasDigit(text: string): boolean {
  return /\d/.test(text);
}

interface Context {
  node: ParentNode;
  tag: Tag;
  /** Sites that hide false digits also cut the true ones into pieces at random. */
  hasDecoys: boolean;
}

function joined(pieces: Piece[], context: Context): string {
  const parts: string[] = [];
  let tail = "";
  for (const [index, piece] of pieces.entries()) {
    const previous = pieces[index - 1];
    let part = (piece.isApart ? APART : piece.opened.some(isSuperscript) ? RAISED : "") + piece.text;
    const open = /(?<=\d)[ |^]*(?:[.,][ |]*)?$/.exec(tail)?.[0];
    const start = /^ ?(?:[.,] ?)?(?=\d)/.exec(piece.text)?.[0];
    if (previous && open !== undefined && start !== undefined) {
      const following = pieces.slice(index + 1, index + 3).map(({ text }) => text);
      const rest = piece.text.slice(start.length);
      const joint = jointOf(tail.slice(0, tail.length - open.length), open + start, rest, following.join(""), {
        ...context,
        piece,
        previous,
      });
      if (joint !== undefined) {
        parts.push(
          parts
            .splice(-2)
            .join("")
            .slice(0, open ? -open.length : undefined),
        );
        tail = tail.slice(0, tail.length - open.length);
        part = joint + rest;
      }
    }
    parts.push(part);
    tail = (tail + part).slice(-NEARBY);
    // Only the first number is read.
    if (parts.length > NEARBY && hasDigit(parts.at(-NEARBY) ?? "")) break;
  }
  return parts
    .join("")
    .replace(/ +/g, " ")
    .replace(/^[ |]+|[ |]+$/g, "");
}

function isSuperscript({ name }: Element): boolean {
  return name === "sup";
}

/** What stands for the `gap` between digits that are in different elements. Undefined leaves it as it is written. */
function jointOf(
  left: string,
  gap: string,
  right: string,
  following: string,
  context: Context & { piece: Piece; previous: Piece },
): string | undefined {
  const { piece, previous, hasDecoys } = context;
  const [, digits = "", more = ""] = /^(\d+)(.*)$/.exec(right) ?? [];
  const mark = /[.,]/.exec(gap)?.[0];
  const isTight = !piece.isApart && !/[ |]/.test(gap);
  const isRaised = piece.opened.some(isSuperscript);
  const hasFraction = /[.,٫]\d\d?$/.test(left);
  const standsAlone = !/^(?:[.,:]\d| ?%)/.test(more + following);

  if (!hasFraction && standsAlone && !piece.opened.some(({ name }) => name === "a")) {
    const isNamed =
      piece.opened.some((element) => CENTS_WORD.test(classWords(element))) ||
      (digits.length === 2 && piece.closed.some((element) => WHOLE_WORD.test(classWords(element))));
    // "fraction" is also a name for the whole part, and a group of thousands has three digits.
    if (isNamed && (digits.length <= 2 || (digits.length === 3 && mark === undefined && isTight))) return SURE_DECIMAL;
    if (digits.length === 2) {
      const isSmall = isRaised || piece.opened.some(isSetSmall);
      const isBare = !/\p{L}{4}/u.test(more);
      if (mark && (isSmall || (!isTight && previous.text.trim() === mark))) return SURE_DECIMAL;
      // With no space between them, or in a row of elements that each hold one part of the price.
      const isInRow = isTight || (/^ ?[\d.,]+ ?$/.test(previous.text) && !/[\p{L}\d]{4}/u.test(more + following));
      const mayBeCents = isSmall || ((mark || (isInRow && !hasDecoys)) && !/^ ?\d/.test(following));
      if (isBare && mayBeCents && isPrice(left, more + following, isRaised, context)) return SURE_DECIMAL;
    }
  }
  if (mark || !isTight || isRaised || hasDecoys) return undefined;
  if (/٫\d\d$/.test(left) || /[.,]\d\d$/.test(previous.text)) return APART;
  if (piece.opened.some(({ name }) => name === "sub" || name === "small")) return APART;
  // A counter has an element for each digit, and a long number may have one for each group.
  const isLoneDigit = right.trim().length === 1;
  if (isLoneDigit || piece.opened.length === 0) return undefined;
  if (/\d[.,٫]\d\d?$/.test(left)) return APART;
  return digits.length === 3 || (standsAlone && !/\p{L}{4}/u.test(more)) ? undefined : APART;
}

function isSetSmall(element: Element): boolean {
  const { name, attribs } = element;
  if (name === "small" || name === "sub" || SMALL_STYLE.test(attribs.style ?? "")) return true;
  return / (?:sup|super|superscript|small) /.test(classWords(element));
}

function isPrice(before: string, after: string, isRaised: boolean, { node, tag, piece }: Context & { piece: Piece }) {
  const words = [CURRENCY_BEFORE.exec(before)?.[1], CURRENCY_AFTER.exec(after)?.[1]];
  const holders = [node, node.parent, piece.opened[0]?.parent, ...piece.opened, ...piece.closed];
  if (holders.some((holder) => holder && isTag(holder) && /price/.test(classWords(holder)))) return true;
  // Intl lacks many local abbreviations, such as "TL" and "грн".
  if (isRaised && /^ ?(?:\p{Lu}{2,3}|[^\P{L}\p{sc=Latin}]{1,3})\.? ?$/u.test(after)) return true;
  return words.some((word) => isCurrency(word, tag));
}
