/** Rules for the inside of an article, once it has been found. */
import { isKeptWhole } from "./clutter.ts";
import { type Box, boxesIn, cut, isBlock, isBox, isHeading, linkShare, type Part, textIn } from "./outline.ts";

const ENDS_SENTENCE = /[.!?:。]["'”’)]?$/;
const ADVERT_LABEL = /^\W*(?:ads?|advert(?:isement|ising)?s?|sponsored(?: \w+)?|anzeige|publicidade?|publicité)\W*$/i;
const POINTER_LABEL =
  /^\W*(?:(?:read|see|watch) (?:more|also|next)|also (?:read|see)|related(?: \w+)?|more|read|watch)\s*:/i;
const LEGAL_NOTICE = /^\W*(?:©|copyright\b)|all rights reserved/i;
const APPEAL = /\b(?:follow|subscribe|sign up|newsletters?|click here|share (?:it|this)|e-?mail|contact)\b/i;
/** A link of this length that stands alone is another page's headline. */
const MIN_HEADLINE_LENGTH = 25;
const MAX_NOTE_LENGTH = 250;

/** Takes out what Readability rejected within `core`, what only points to other pages, and the notes at the end. */
export function trimArticle(body: Box, core: Box, kept: Set<Part>): void {
  const rejected = new Set(rejectedIn(core, kept));
  cut(body, isHoverCard, isKeptWhole);
  cut(
    body,
    (box) => !box.isDisplay && !box.isCallout && box.length > 0 && (rejected.has(box) || isInterruption(box)),
    isKeptWhole,
  );

  const blocks = textBlocksIn(body);
  const lastKept = blocks.findLastIndex((block) => !isClosingNote(block));
  const closing = new Set(blocks.slice(lastKept + 1));
  cut(body, (box) => closing.has(box), isKeptWhole);
}

/** The outermost blocks in which Readability kept nothing. It is too quick to drop headings and linked sentences. */
function rejectedIn(box: Box, kept: Set<Part>): Box[] {
  const isWanted = (part: Part): boolean => {
    if (!isBox(part)) return kept.has(part) && part.text.trim() !== "";
    const isLinkedSentence = part.name === "p" && part.linkLength > 0 && linkShare(part) < 0.5 && endsSentence(part);
    return isLinkedSentence || part.name === "math" || isKeptWhole(part) || part.children.some(isWanted);
  };
  return boxesIn(box, (inner) => isBlock(inner) && !isHeading(inner) && !isWanted(inner));
}

function endsSentence(box: Box): boolean {
  return ENDS_SENTENCE.test(textIn(box).trim().slice(-2));
}

/** Several long links with no word between them, inside a sentence, are a card that a style sheet hides. */
function isHoverCard(box: Box): boolean {
  if (box.name !== "span" || box.length < 100 || linkShare(box) < 1) return false;
  return box.children.filter((child) => isBox(child) && child.name === "a").length > 1;
}

function isInterruption(box: Box): boolean {
  if (box.length > 4 * MAX_NOTE_LENGTH || box.name === "li" || !standsAlone(box)) return false;
  const text = textIn(box).trim();
  if (ADVERT_LABEL.test(text)) return true;
  if (box.proseLength > 0 || box.parent?.name === "li") return false;
  if (linkShare(box) > 0.4 && POINTER_LABEL.test(text)) return true;
  const isHeadline = box.linkLength >= MIN_HEADLINE_LENGTH && /\s/.test(text) && !text.endsWith(".");
  return isHeadline && linkShare(box) > 0.7 && !(isHeading(box) && boxesIn(box, isFragmentLink).length > 0);
}

function isFragmentLink({ attribs }: Box): boolean {
  return attribs.href?.startsWith("#") ?? false;
}

/** A block, or a link that has only blocks beside it. */
function standsAlone(box: Box): boolean {
  const { parent } = box;
  if (box.name !== "a" || !parent || parent.name !== "div") return isBlock(box);
  const index = parent.children.indexOf(box);
  const beside = parent.children.slice(Math.max(0, index - 1), index + 2);
  return (
    parent.proseLength > 0 && beside.every((part) => part === box || (isBox(part) ? isBlock(part) : !part.text.trim()))
  );
}

/** Paragraphs, headings, lists and the like, in order. */
function textBlocksIn(body: Box): Box[] {
  const isWhole = (box: Box) =>
    /^(?:p|h\d|ul|ol|pre|table|blockquote|figure)$/.test(box.name) || box.ownLength > 0 || box.isCallout;
  return body.ownLength > 0 ? [] : boxesIn(body, isWhole).filter((box) => box.length > 0 && !box.isDisplay);
}

function isClosingNote(block: Box): boolean {
  if (isHeading(block)) return true;
  if (block.name === "ul") return linkShare(block) > 0.4 && block.length > MAX_NOTE_LENGTH / 2;
  if (block.length > MAX_NOTE_LENGTH || isKeptWhole(block) || block.name === "blockquote") return false;
  const text = textIn(block).trim();
  return LEGAL_NOTICE.test(text) || (block.linkLength > 0 && APPEAL.test(text));
}
