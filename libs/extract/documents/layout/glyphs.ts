/** From single letters to runs: what is printed twice counts once, and an accent joins its letter. */

import { groupBy } from "../../../util/group-by.ts";
import { asSeen } from "./right-to-left.ts";
import { type Rectangle, type Run, runOf } from "./sheet.ts";
import { RIGHT_TO_LEFT, UNSPACED_SCRIPT } from "./writing.ts";

export interface Glyph {
  /** One character, or the several that a ligature stands for. */
  text: string;
  left: number;
  right: number;
  baseline: number;
  size: number;
  font: { isBold: boolean; isMonospaced: boolean };
  /** Whether the file has a space before it, or only a gap that may be one. */
  space: "written" | "guessed" | undefined;
}

/** Gaps and distances are in ems. A wider gap than this may be the edge of a column or a cell. */
const MAX_GAP_IN_RUN = 0.45;
const MAX_OVERPRINT_SHIFT = 0.2;
/** Neighbours are looked for in strips of this many points, among this many glyphs. */
const STRIP = 12;
const MAX_NEIGHBOURS = 400;

const COMBINING_FORMS = new Map(
  Array.from("`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛", (accent, index) => [
    accent,
    "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328".charAt(index),
  ]),
);
const COMBINING = /^\p{Mn}+$/u;
const BLANK_FILLERS = "_.…";

/** No run crosses one of the `rules`. */
export function runsOf(drawn: Glyph[], rules: Rectangle[] = []): Run[] {
  const glyphs = withAccentsJoined(withoutOverprint(drawn));
  const isRuledApart = wallFinder(rules);
  const hasWrittenSpaces = drawn.some(({ space }) => space === "written");
  const chains: { glyphs: Glyph[]; left: number; right: number }[] = [];
  for (const [index, glyph] of glyphs.entries()) {
    const chain = chains.at(-1);
    const last = glyphs[index - 1];
    const goesOn =
      chain &&
      last &&
      isSameStyle(last, glyph) &&
      Math.max(glyph.left - chain.right, chain.left - glyph.right) <= MAX_GAP_IN_RUN * glyph.size &&
      // Only right-to-left text goes backwards.
      (glyph.left >= last.left || RIGHT_TO_LEFT.test(glyph.text) || RIGHT_TO_LEFT.test(last.text)) &&
      !isRuledApart(last, glyph) &&
      (last.text === glyph.text || !(isBlank(glyphs, index, 1) || isBlank(glyphs, index - 1, -1)));
    if (goesOn) {
      chain.glyphs.push(glyph);
      chain.left = Math.min(chain.left, glyph.left);
      chain.right = Math.max(chain.right, glyph.right);
    } else chains.push({ glyphs: [glyph], left: glyph.left, right: glyph.right });
  }
  return chains.map(({ glyphs: chain, left, right }, order) => {
    const { baseline, size, font, space } = chain[0] as Glyph;
    const style = { isBold: font.isBold, isMonospaced: font.isMonospaced, followsSpace: space !== undefined };
    return runOf({ text: textOf(chain, hasWrittenSpaces), left, right, baseline, size, order }, style);
  });
}

/** Tells whether an upright line stands in the gap between two glyphs. */
function wallFinder(rules: Rectangle[]): (one: Glyph, other: Glyph) => boolean {
  const upright = rules.filter(({ left, right, top, bottom }) => bottom - top > right - left);
  const strips = groupBy(upright, ({ left }) => Math.floor(left / STRIP));
  return (one, other) => {
    const from = Math.min(one.right, other.right) - 1;
    const to = Math.max(one.left, other.left) + 1;
    if (strips.size === 0 || to - from < 3) return false;
    const isBetween = ({ left, top, bottom }: Rectangle) =>
      left > from && left < to && top < one.baseline && bottom > one.baseline;
    return [from, to].some((x) => strips.get(Math.floor(x / STRIP))?.some(isBetween));
  };
}

function isSameStyle(first: Glyph, second: Glyph): boolean {
  return (
    Math.abs(first.baseline - second.baseline) < 0.1 * first.size &&
    Math.abs(first.size - second.size) < 0.05 * first.size &&
    first.font.isBold === second.font.isBold &&
    first.font.isMonospaced === second.font.isMonospaced
  );
}

/** Whether a row of dots or underscores goes on from here. It is a run of its own, as an answer may be typed over it. */
function isBlank(glyphs: Glyph[], index: number, direction: 1 | -1): boolean {
  const text = glyphs[index]?.text ?? "?";
  return BLANK_FILLERS.includes(text) && [1, 2, 3].every((step) => glyphs[index + step * direction]?.text === text);
}

function textOf(chain: Glyph[], hasWrittenSpaces: boolean): string {
  // Where words have true spaces, gaps between all the letters are only a style.
  const isLetterSpaced =
    hasWrittenSpaces && chain.slice(1).every(({ space, text }) => space === "guessed" && /\p{L}/u.test(text));
  const isRightToLeft = chain.some(({ text }) => RIGHT_TO_LEFT.test(text));
  if (isRightToLeft) chain.sort((first, second) => first.left - second.left);
  let text = "";
  let last: Glyph | undefined;
  for (const glyph of chain) {
    const gap = last ? (glyph.left - last.right) / glyph.size : 0;
    const isSpaced = isRightToLeft ? last && gap > leastSpaceBetween(last, glyph) : glyph.space && !isLetterSpaced;
    if (last && isSpaced && !(gap < 0.2 && UNSPACED_SCRIPT.test(last.text) && UNSPACED_SCRIPT.test(glyph.text)))
      text += " ";
    text += isRightToLeft ? asSeen(glyph.text) : glyph.text;
    last = glyph;
  }
  return text;
}

/** In right-to-left text the file's spaces do not come where they are seen, and a marked letter's box is too narrow. */
function leastSpaceBetween(first: Glyph, second: Glyph): number {
  return /\p{Mn}/u.test(first.text) ? 0.27 : first.space || second.space ? 0.13 : 0.18;
}

/** Bold type and shadows are faked by printing text again, a little to one side. */
function withoutOverprint(glyphs: Glyph[]): Glyph[] {
  const printed = new Map<number, Glyph[]>();
  const kept: Glyph[] = [];
  let lostSpace: Glyph["space"];
  for (const [index, glyph] of glyphs.entries()) {
    const reach = Math.min(MAX_OVERPRINT_SHIFT * glyph.size, STRIP / 2);
    const keyAt = (y: number) => Math.floor(y / STRIP) * 0x10000 + glyph.text.charCodeAt(0);
    const isTwin = (other: Glyph) =>
      Math.abs(other.left - glyph.left) < reach &&
      Math.abs(other.baseline - glyph.baseline) < reach &&
      other.text === glyph.text &&
      Math.abs(other.size - glyph.size) < 0.1 * glyph.size &&
      // The second l of "will" is as near as that, in narrow type.
      (other !== glyphs[index - 1] || Math.abs(other.left - glyph.left) < 0.6 * (glyph.right - glyph.left));
    const [above, below] = [keyAt(glyph.baseline - reach), keyAt(glyph.baseline + reach)];
    if (printed.get(above)?.some(isTwin) || (below !== above && printed.get(below)?.some(isTwin))) {
      lostSpace = glyph.text === kept.at(-1)?.text ? undefined : glyph.space;
      continue;
    }
    const alike = printed.get(keyAt(glyph.baseline));
    if (!alike) printed.set(keyAt(glyph.baseline), [glyph]);
    else if (alike.length < MAX_NEIGHBOURS) alike.push(glyph);
    kept.push(lostSpace ? { ...glyph, space: lostSpace } : glyph);
    lostSpace = undefined;
  }
  return kept;
}

/** TeX and others draw an accent as a glyph of its own, over the letter. */
function withAccentsJoined(glyphs: Glyph[]): Glyph[] {
  const isAccent = ({ text }: Glyph) => COMBINING_FORMS.has(text) || (text >= "\u0300" && COMBINING.test(text));
  const accents = glyphs.filter(isAccent);
  if (accents.length === 0) return glyphs;
  const letters = glyphs.filter(({ text }) => /^\p{L}/u.test(text) && !COMBINING_FORMS.has(text));
  const strips = groupBy(letters, ({ baseline }) => Math.floor(baseline / STRIP));
  const joined = new Set<Glyph>();
  for (const accent of accents) {
    const strip = Math.floor(accent.baseline / STRIP);
    const near = [strip - 1, strip, strip + 1].flatMap((key) => strips.get(key)?.slice(0, MAX_NEIGHBOURS) ?? []);
    const letter = letterUnder(accent, near);
    if (!letter) continue;
    const mark = COMBINING_FORMS.get(accent.text) ?? accent.text;
    letter.text = (letter.text.replace("ı", "i").replace("ȷ", "j") + mark).normalize();
    joined.add(accent);
  }
  // The step back to the letter, or on from the accent, may have been taken for a space.
  const kept = glyphs.filter((glyph) => !joined.has(glyph));
  const disturbed = new Set(glyphs.filter((_, index) => joined.has(glyphs[index - 1] as Glyph)));
  for (const [index, glyph] of kept.entries()) {
    if (disturbed.has(glyph))
      glyph.space = glyph.left - (kept[index - 1]?.right ?? 0) > 0.13 * glyph.size ? "written" : undefined;
  }
  return kept;
}

function letterUnder(accent: Glyph, letters: Glyph[]): Glyph | undefined {
  const middle = (accent.left + accent.right) / 2;
  // A combining mark belongs to some letter even where it hangs beside it. A `^` or a `~` may be just that.
  const slack = (COMBINING_FORMS.has(accent.text) ? 0 : 0.3) * accent.size;
  const distanceTo = ({ left, right }: Glyph) => Math.max(left - middle, middle - right);
  return letters
    .filter((letter) => distanceTo(letter) < slack && Math.abs(letter.baseline - accent.baseline) < 0.6 * letter.size)
    .sort((first, second) => distanceTo(first) - distanceTo(second))[0];
}
