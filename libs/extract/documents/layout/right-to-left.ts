/** A page holds Arabic and Hebrew as they are seen. This undoes the Unicode bidirectional algorithm, line by line. */
import type { Rectangle, Sheet } from "./sheet.ts";
import { RIGHT_TO_LEFT } from "./writing.ts";

const RTL = RIGHT_TO_LEFT.source.slice(1, -1);
const LTR_LETTER = `(?![${RTL}])\\p{L}`;
const NUMBER = String.raw`[\p{Sc}#]?\p{Nd}+(?:[.,:/٫٬+-]\p{Nd}+)*[%٪°\p{Sc}]?`;
const LTR_PHRASE = String.raw`\p{Nd}*${LTR_LETTER}(?:[^${RTL}]{0,12}?(?:${LTR_LETTER}|\p{Nd}))*`;
/** What keeps its direction inside right-to-left text. */
const LTR_ISLAND = new RegExp(`${LTR_PHRASE}|${NUMBER}`, "gu");
const RTL_ISLAND = new RegExp(`[${RTL}](?:(?:(?!${LTR_LETTER})[^${RTL}]){0,40}[${RTL}])*`, "gu");
const [RTL_LETTERS, LTR_LETTERS] = [new RegExp(`[${RTL}]`, "g"), new RegExp(LTR_LETTER, "gu")];
const BRACKETS = ["()", "[]", "{}"];

function reversed(text: string): string {
  return Array.from(text).reverse().join("");
}

/** A ligature, a marked letter or a word, given in the order of reading, as a run holds it. */
export function asSeen(text: string): string {
  return RIGHT_TO_LEFT.test(text) ? reversed(text.replace(LTR_ISLAND, reversed)) : text;
}

function isMostlyRightToLeft(text: string): boolean {
  return RIGHT_TO_LEFT.test(text) && (text.match(RTL_LETTERS)?.length ?? 0) > (text.match(LTR_LETTERS)?.length ?? 0);
}

export function asRead(seen: string, isPageRightToLeft: boolean): string {
  if (!RIGHT_TO_LEFT.test(seen)) return seen;
  const turn = (text: string) => withBracketsFacingIn(asSeen(text));
  return beginsAtRight(seen, isPageRightToLeft) ? turn(seen) : seen.replace(RTL_ISLAND, turn);
}

function beginsAtRight(seen: string, isPageRightToLeft: boolean): boolean {
  // A stop is at the end of its sentence.
  const [stopsAtLeft, stopsAtRight] = [/^[.!?,،؟]/.test(seen), /[.!?,]$/.test(seen)];
  return stopsAtLeft === stopsAtRight ? isPageRightToLeft || isMostlyRightToLeft(seen) : stopsAtLeft;
}

/** Some files name a mirrored bracket by its shape and others by its meaning, so the spaces beside it decide. */
function withBracketsFacingIn(text: string): string {
  return text.replace(/[()[\]{}]/g, (bracket, index: number) => {
    const pair = BRACKETS.find((both) => both.includes(bracket)) ?? "";
    const followsGap = /^\s?$/.test(text.charAt(index - 1));
    const precedesGap = /^[\s.,;:!?،؛؟]?$/.test(text.charAt(index + 1));
    return followsGap === precedesGap ? bracket : pair.charAt(followsGap ? 0 : 1);
  });
}

export function isRightToLeft({ runs }: Sheet): boolean {
  return isMostlyRightToLeft(runs.map(({ text }) => text).join(""));
}

/** On a mirrored sheet, lines, columns and cells begin at the left, so that the same rules serve both directions. */
export function mirrored(sheet: Sheet): Sheet {
  const flip = <Shape extends Rectangle>(shape: Shape): Shape => ({
    ...shape,
    left: sheet.width - shape.right,
    right: sheet.width - shape.left,
  });
  return { ...sheet, runs: sheet.runs.map(flip), rules: sheet.rules.map(flip) };
}
