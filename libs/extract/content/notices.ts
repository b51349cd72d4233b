/** The short lines that a publisher puts before and after an article, known by their wording. */
import { isKeptWhole } from "./clutter.ts";
import { type Box, isHeading, linkShare, textIn } from "./outline.ts";

export const MAX_NOTE_LENGTH = 250;
const MAX_DATELINE_LENGTH = 80;

const DATE =
  /\b(?:19|20)\d\d\b.*\b\d\d?:\d\d|\b\d\d?:\d\d.*\b(?:19|20)\d\d\b|^\W*(?:last |first )?(?:posted|published|updated|modified)\b.*\d/i;
const BYLINE = /^(?:[Bb]y|BY|Written by|Posted by|Von|Par|Por) \p{Lu}\S* \p{Lu}/u;
const READING_TIME = /\b\d+[ -]min(?:ute)?s?\.? read\b|^(?:read(?:ing)? time|lesezeit|te\w+ de le\w+)\b.*\d/i;
const LEGAL_NOTICE =
  /^\W*(?:[©ⓒ]|copyright\b|\(c\) \d)|all rights reserved|may not be (?:published|reproduced)|\baffiliate (?:links?|commission)/i;
const FILING =
  /^\W*(?:filed (?:under|in)|posted in|tag(?:s|ged)|topics|categor(?:y|ies)|keywords)\b[^.]{0,10}:|^\W*(?:\d+ )?comments?\W*\d*\W*$/i;
const APPEAL = /\b(?:follow|subscribe|sign up|newsletters?|click here|share (?:it|this)|e-?mail|contact)\b/i;
/** These need no link to be known. */
const PLAIN_APPEAL =
  /^\W*(?:follow\b.{1,60}(?:\bon (?:twitter|facebook|instagram)|@)|(?:like|enjoy(?:ed)?) this (?:story|article|post)|share this|(?:tell us|let us know) what you think)|\b(?:sign up|subscribe) (?:for|to) (?:our|the)\b.{0,40}newsletter|\bin the comments(?: section| below)?[.!]/i;
const CREDIT =
  /^\W*(?:(?:additional )?(?:reporting|writing|editing) by|(?:this|the) (?:story|article|post) (?:was )?(?:first|originally) (?:appeared|published)|write to .{3,40}@|(?:source|via|photos?|images?|image credits?):)|\bcontributed (?:reporting|to this (?:report|story|article))|\bcan be reached at\b|^the (?:views|opinions)\b.{0,30}expressed/i;
const ONWARD =
  /^\W*(?:you (?:may|might) (?:also )?(?:like|enjoy|be interested)|(?:related|recommended|similar|more|popular|latest|top) (?:stories|articles|posts|news|coverage|content|videos)|more (?:from|on|like this)\b|most (?:read|popular|viewed)|read (?:more|next|also)|(?:don.t miss|up next|related|trending)\W*$)/i;

const wordsOf = (block: Box): string => textIn(block).replace(/\s+/g, " ").trim();

/** Who wrote it, when, and how long it takes to read. */
export function isDateline(block: Box): boolean {
  if (block.length > MAX_DATELINE_LENGTH || isKeptWhole(block) || isHeading(block)) return false;
  const text = wordsOf(block);
  return !/[^.]{3}[.!?:]$/.test(text) && [DATE, BYLINE, READING_TIME].some((kind) => kind.test(text));
}

/** Such as "You may also like", over links to other stories. */
export function isOnwardLabel(block: Box): boolean {
  return block.length < 40 && !isKeptWhole(block) && !/\w\.$/.test(wordsOf(block)) && ONWARD.test(wordsOf(block));
}

/** Who else had a part in it. That is worth showing, but is not its text. */
export function isCredit(block: Box): boolean {
  return block.length <= MAX_NOTE_LENGTH && !isKeptWhole(block) && CREDIT.test(wordsOf(block));
}

export function isClosingNote(block: Box): boolean {
  if (isHeading(block)) return true;
  if (block.name === "ul") return linkShare(block) > 0.4 && block.length > MAX_NOTE_LENGTH / 2;
  if (block.length > MAX_NOTE_LENGTH || isKeptWhole(block) || block.name === "blockquote") return false;
  const text = wordsOf(block);
  if (block.linkLength > 0 && APPEAL.test(text)) return true;
  return isOnwardLabel(block) || [LEGAL_NOTICE, FILING, PLAIN_APPEAL].some((kind) => kind.test(text));
}
