import type { ParentNode } from "domhandler";
import { cutFurniture, cutSurroundings, isArticleBody, isKeptWhole } from "./clutter.ts";
import { findHeadline } from "./headline.ts";
import { mainOf, narrowToMain } from "./main-landmark.ts";
import {
  type Box,
  boxesIn,
  cut,
  isBlock,
  isBox,
  lineageOf,
  linkShare,
  measure,
  outlineOf,
  type Part,
  textIn,
} from "./outline.ts";
import { isQuickToRead, readableRuns } from "./readability.ts";
import { isData } from "./tables.ts";
import { teasersIn } from "./teasers.ts";
import { trimArticle } from "./trim.ts";

/** What a page's metadata says. */
export interface Claims {
  titles: string[];
  isArticle: boolean;
}

export interface MainContent {
  body: Box;
  /** The heading that repeats one of the page's titles. */
  headline: string | undefined;
  isArticle: boolean;
}

/** Less than about three sentences is no article. */
const MIN_ARTICLE_PROSE = 200;
/** Up to this much prose may be the introduction to a listing. */
const MAX_INTRODUCTION_PROSE = 1000;

/** A page's article or, where it has none, all of it but its furniture. The tree is only read. */
export function mainContentOf(root: ParentNode, claims: Claims): MainContent {
  const page = cutFurniture(outlineOf(root));
  const heading = findHeadline(page, claims.titles);
  const headline = heading && textIn(heading).replace(/\s+/g, " ").trim();
  if (!isQuickToRead(page)) return { body: mainOf(page) ?? page, headline, isArticle: false };
  const article = articleIn(page, heading, claims);
  if (article) return { body: heading ? withHeadline(article, heading) : article, headline, isArticle: true };
  // The search has cut into the outline, so the whole page needs a new one.
  const whole = cutFurniture(outlineOf(root));
  return { body: mainOf(whole) ?? whole, headline, isArticle: false };
}

function articleIn(page: Box, headline: Box | undefined, claims: Claims): Box | undefined {
  const fullLength = page.length;
  const aroundHeadline = new Set(headline && lineageOf(headline));
  cutSurroundings(page, aroundHeadline);
  narrowToMain(page, headline, claims.isArticle);
  if (claims.isArticle) cutOtherStories(page, aroundHeadline);
  const teasers = teasersIn(page);
  // They are hidden from Readability, which would take a row of them for the article's paragraphs.
  const kept = readableRuns(page, (box) => teasers.has(box) && !aroundHeadline.has(box));
  const core = holderOf(page, kept);
  if (!core) return undefined;

  const titled = lineageOf(core).find((box) => aroundHeadline.has(box));
  const isAllThereIs = titled && titled !== page && titled.length > 0.98 * fullLength && !claims.isArticle;
  if (isListing(titled ?? page, teasers) && !(claims.isArticle && isLongEnough(core, claims))) return undefined;
  let body = widen(core, titled);
  // In documentation, short lines and lists of links are content, which Readability would drop.
  if (isAllThereIs || isTechnical(body)) body = titled ?? body;
  else {
    trimArticle(body, core, kept);
    markAroundDeclaredBody(body);
  }
  return isLongEnough(body, claims) ? body : undefined;
}

/** Links cut sentences into runs that are too short to count as prose, so a page that says it is an article is believed. */
function isLongEnough({ length, linkLength, proseLength }: Box, claims: Claims): boolean {
  return (claims.isArticle && proseLength > 0 ? length - linkLength : proseLength) >= MIN_ARTICLE_PROSE;
}

/** Sites load the next stories under the one that was asked for. */
function cutOtherStories(page: Box, aroundHeadline: Set<Box>): void {
  const own = [...aroundHeadline].find(({ name }) => name === "article");
  if (!own || own.proseLength < MAX_INTRODUCTION_PROSE) return;
  cut(
    page,
    (box) => box.name === "article" && !aroundHeadline.has(box),
    (box) => box === own,
  );
}

/** The one box that is marked as the article's body, if it has nearly all of the prose. The rest is then only shown. */
function markAroundDeclaredBody(body: Box): void {
  const [declared] = boxesIn(body, (box) => isArticleBody(box) && box.proseLength >= 0.8 * body.proseLength);
  if (!declared) return;
  const lineage = new Set(lineageOf(declared));
  for (const box of boxesIn(body, (inner) => inner === declared || !lineage.has(inner)))
    if (box !== declared && !isKeptWhole(box)) box.isDisplay = true;
}

/** The smallest block that holds all of the runs. */
function holderOf(box: Box, runs: Set<Part>): Box | undefined {
  const holders = box.children.flatMap((child) => {
    if (isBox(child)) return holderOf(child, runs) ?? [];
    return runs.has(child) && child.text.trim() ? box : [];
  });
  const [first, second] = holders;
  if (!first) return undefined;
  const isContainer = isBlock(first) && !/^(?:p|pre|li|ul|ol|dl|dd|tr|tbody)$/.test(first.name);
  return isContainer && !second ? first : box;
}

function isListing(box: Box, teasers: Set<Box>): boolean {
  const cards = boxesIn(box, (inner) => teasers.has(inner));
  const sum = (figure: "length" | "proseLength") => cards.reduce((total, card) => total + card[figure], 0);
  const prose = box.proseLength - sum("proseLength");
  return sum("length") > (prose < MAX_INTRODUCTION_PROSE ? prose : 4 * prose);
}

/** Readability picks the one box with the most prose, which may be a single section or cell of a longer document. */
function widen(core: Box, limit: Box | undefined): Box {
  let body = core;
  for (const inner of lineageOf(core)) {
    const outer = inner.parent;
    if (!outer || inner === limit || inner.name === "main") break;
    const continues = outer.children.some((other) => other !== inner && isBox(other) && continuesText(other, inner));
    if (continues || isData(outer)) body = outer;
  }
  return body;
}

function continuesText(box: Box, known: Box): boolean {
  if (linkShare(box) > 0.25) return false;
  if ((box.isCallout && box.name === "aside") || isData(box) || boxesIn(box, isData).length > 0) return true;
  const isAlike = box.name === known.name && box.attribs.class === known.attribs.class;
  const isNamed = box.name === "section" || box.attribs.class !== undefined;
  return isAlike && isNamed && box.name !== "article" && box.proseLength > 0;
}

function isTechnical(body: Box): boolean {
  return boxesIn(body, ({ name, length }) => length > 0 && (name === "pre" || name === "code")).length > 2;
}

function withHeadline(body: Box, headline: Box): Box {
  cut(body, (box) => box === headline);
  return measure({ ...body, name: "div", children: [{ ...headline, isDisplay: true }, body] });
}
