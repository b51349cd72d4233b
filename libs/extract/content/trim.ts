/** Rules for the inside of an article, once it has been found. */
import { isKeptWhole } from "./clutter.ts";
import { isStandfirst, markDisplay } from "./display.ts";
import { isClosingNote, isCredit, isDateline, isOnwardLabel, MAX_NOTE_LENGTH } from "./notices.ts";
import { type Box, boxesIn, cut, isBlock, isBox, isHeading, linkShare, type Part, textIn } from "./outline.ts";

const ENDS_SENTENCE = /[.!?:。]["'”’)]?$/;
const ADVERT_LABEL = /^\W*(?:ads?|advert(?:isement|ising)?s?|sponsored(?: \w+)?|anzeige|publicidade?|publicité)\W*$/i;
const POINTER_LABEL =
  /^\W*(?:(?:read|see|watch) (?:more|also|next)|also (?:read|see)|related(?: \w+)?|more|read|watch)\s*:/i;
/** A link of this length that stands alone is another page's headline. */
const MIN_HEADLINE_LENGTH = 25;
/** How many blocks may stand between a headline and the text. */
const MAX_OPENING_BLOCKS = 5;

/** Takes out what Readability rejected within `core`, what only points to other pages, and the notes at either end. */
export function trimArticle(body: Box, core: Box, kept: Set<Part>): void {
  const rejected = new Set(rejectedIn(core, kept));
  cut(body, isHoverCard, isKeptWhole);
  cut(
    body,
    (box) => !box.isDisplay && !box.isCallout && box.length > 0 && (rejected.has(box) || isInterruption(box)),
    isKeptWhole,
  );

  markDisplay(body);

  const blocks = textBlocksIn(body);
  for (const block of blocks.slice(0, MAX_OPENING_BLOCKS)) {
    if (isDateline(block) || isStandfirst(block)) block.isDisplay = true;
    else if (block.proseLength > 0) break;
  }
  const closing = new Set(closingNotes(blocks));
  cut(body, (box) => closing.has(box), isKeptWhole);
}

function closingNotes(blocks: Box[]): Box[] {
  const notes: Box[] = [];
  for (const block of blocks.toReversed()) {
    if (isClosingNote(block)) notes.push(block);
    else if (isCredit(block)) block.isDisplay = true;
    else break;
  }
  return notes;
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
  if (isOnwardLabel(box) && (!isHeading(box) || isAboveLinks(box))) return true;
  if (box.proseLength > 0 || box.parent?.name === "li") return false;
  if (linkShare(box) > 0.4 && POINTER_LABEL.test(text)) return true;
  const isHeadline = box.linkLength >= MIN_HEADLINE_LENGTH && /\s/.test(text) && !text.endsWith(".");
  return isHeadline && linkShare(box) > 0.7 && !(isHeading(box) && boxesIn(box, isFragmentLink).length > 0);
}

function isAboveLinks(box: Box): boolean {
  const siblings = box.parent?.children.filter(isBox) ?? [];
  const next = siblings[siblings.indexOf(box) + 1];
  return !next || linkShare(next) > 0.5;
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
  const blocks = body.ownLength > 0 ? [] : boxesIn(body, (box) => box.isDisplay || isWhole(box));
  return blocks.filter((box) => box.length > 0 && !box.isDisplay);
}
