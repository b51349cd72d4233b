/** Finds what is shown with an article but is not its running text, where no class says so. Markdown keeps all of it. */
import { isKeptWhole } from "./clutter.ts";
import { type Box, boxesIn, isBlock, isHeading, textIn } from "./outline.ts";

const MAX_CAPTION_LENGTH = 300;
const MAX_STANDFIRST_LENGTH = 400;
const STANDFIRST =
  /\b(?:standfirst|dek|deck|sub ?(?:title|head|headline|heading)|kicker|excerpt|(?:article|story|entry|post|content) summary)\b/;
const PULL_QUOTE = /\bpull ?quote\b/;
const PHOTO_CREDIT =
  /\((?:\w+ )?(?:photo|image|picture|credit|foto)s?\s?[:/][^()]{2,60}\)$|^(?:photo|image|foto)(?: credit)?\s?:|\bgetty images\)?$/i;

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
const isImage = ({ name }: Box): boolean => name === "img";

export function markDisplay(body: Box): void {
  let text: string | undefined;
  const isRepeated = (box: Box): boolean => {
    text ??= lettersOf(textIn(body));
    const start = lettersOf(textIn(box)).slice(0, 30);
    return text.indexOf(start) !== text.lastIndexOf(start);
  };
  const isDisplay = (box: Box) => isCaption(box) || (PULL_QUOTE.test(box.label) && isRepeated(box));
  const found = boxesIn(
    body,
    (box) => box.isDisplay || isKeptWhole(box) || (isBlock(box) && box.length > 0 && isDisplay(box)),
  );
  for (const box of found) if (!isKeptWhole(box)) box.isDisplay = true;
}

/** The summary under a headline, if it is the first block and is named as one. */
export function isStandfirst(block: Box): boolean {
  const { parent } = block;
  const label = parent?.length === block.length ? `${block.label} ${parent.label}` : block.label;
  return block.length <= MAX_STANDFIRST_LENGTH && !isKeptWhole(block) && STANDFIRST.test(label);
}

/** A few words that end in a photographer's credit, or that repeat the description of the image beside them. */
function isCaption(box: Box): boolean {
  if (box.length > MAX_CAPTION_LENGTH || isHeading(box) || box.name === "li") return false;
  const text = textIn(box).trim();
  const isOneBlock = boxesIn(box, (inner) => isBlock(inner) && inner.length > 0).length <= 1;
  if (isOneBlock && PHOTO_CREDIT.test(text)) return true;
  return boxesIn(box, isImage).some(({ attribs: { alt = "" } }) => {
    const described = lettersOf(alt);
    const letters = lettersOf(text);
    return described.length > Math.max(20, letters.length / 2) && letters.includes(described);
  });
}
