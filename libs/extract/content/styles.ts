/** What an element's name, class and inline style say about how its text is set. */
import type { Script } from "../documents/scripts.ts";
import type { Style } from "./inline.ts";
import { type Box, isBlock, textIn } from "./outline.ts";

const STYLES = new Map<string, Style>([
  ...["b", "strong"].map((name): [string, Style] => [name, { isStrong: true }]),
  ...["i", "em"].map((name): [string, Style] => [name, { isEmphasised: true }]),
  ...["code", "kbd", "samp", "tt", "pre"].map((name): [string, Style] => [name, { isCode: true }]),
]);
const STRUCK_STYLE = /text-decoration(?:-line)?\s*:[^;]{0,50}line-through/i;
const STRUCK_CLASS = /(?:^|\s)(?:(?:text-decoration-)?line-through|strike(?:-?through|out)?|struck)(?:\s|$)/i;
const OLD_PRICE = /\b(?:(?:old|was|compare at|strike\w*) ?price|price (?:old|was|compare|strike\w*))\b/;
const MAX_PRICE_LENGTH = 20;
const NOTE_MARK = /\b(?:footnote ?(?:ref\w*|anchor|link)|fn ?ref|noteref|sup|superscript)\b/;

export function styleOf(box: Box): Style | undefined {
  const { name, label, attribs } = box;
  const isStruck =
    /^(?:del|s|strike)$/.test(name) ||
    STRUCK_STYLE.test(attribs.style ?? "") ||
    STRUCK_CLASS.test(attribs.class ?? "") ||
    attribs["data-a-strike"] === "true" ||
    (box.length <= MAX_PRICE_LENGTH && OLD_PRICE.test(label));
  return isStruck ? { ...STYLES.get(name), struckBy: box } : STYLES.get(name);
}

/** Whether a box stands above or below its line. */
export function scriptOf(box: Box): Script | undefined {
  if (isBlock(box)) return undefined;
  const { name, label, attribs } = box;
  const aligned = /vertical-align\s*:\s*(sup|sub)/i.exec(attribs.style ?? "")?.[1]?.toLowerCase() ?? name;
  if (aligned === "sub" || /\bsubscript\b/.test(label)) return "lowered";
  if (aligned === "sup") return "raised";
  const isNamedMark = attribs.role === "doc-noteref" || NOTE_MARK.test(label);
  return isNamedMark && box.length <= 3 && /^\d+$/.test(textIn(box).trim()) ? "raised" : undefined;
}
