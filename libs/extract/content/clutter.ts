/** Rules that tell a page's furniture from its content by what HTML and common class names say about a box. */
import { isCallout, isDigression } from "./callouts.ts";
import { type Box, boxesIn, cut, isBlock, isHeading, lineageOf, linkShare, namesIn, textIn } from "./outline.ts";
import { isData } from "./tables.ts";

const FURNITURE_ROLES = namesIn("navigation banner contentinfo complementary search menu menubar dialog alertdialog");

function anyWord(list: string): RegExp {
  return new RegExp(`\\b(?:${list.split(/\s+/).join("|")})\\b`);
}

const NAVIGATION = anyWord("nav navbar navigation navheader navfooter breadcrumbs? skip cookies? consent gdpr");
const AROUND_AN_ARTICLE =
  anyWord(`comments? commentlist disqus related relatedposts recommended recommendations? popular
  trending share sharing sharedaddy social newsletter subscribe subscription signup promo ads? advert advertisement
  advertising sponsored byline author bio dateline timestamp meta postmeta tags footer sidebar popup modal
  pagination pager disclaimer disclosure copyright cta nocontent print noprint outbrain taboola recirc
  recirculation respond breadcrumbs? toolbar sharebar sharethis addthis boilerplate`);
const SITE_FOOTER = /(?:^|\s)(?:(?:site|page|global)[-_]?)?footer(?:\s|$)/i;
const CAPTION = anyWord("captions? credits? gallery slideshow lightbox");
/** Content systems list a post's own tags and categories among its classes, and those may be any word. */
const TAXONOMY = /(?:^|\s)(?:tag|category|author)-\S+\s.*(?:tag|category)-|\bhentry\b/;
const EMBEDDED_POST = anyWord("embed embedded tweet");

/** Takes out what is on every page of a site: menus, the site's header and footer, and dialogues. */
export function cutFurniture(page: Box): Box {
  const { length, linkLength } = page;
  const [start] = boxesIn(page, isStartOfContent);
  return cut(page, (box) => {
    if (isHeadingMark(box) || isControl(box)) return true;
    if (start && isSiteFooter(box) && boxesIn(box, isStartOfContent).length === 0) return true;
    const holdsThePage = box.length - box.linkLength > (length - linkLength) / 2 || box.length > 0.95 * length;
    return !holdsThePage && isFurniture(box);
  });
}

function isStartOfContent({ name, attribs, length }: Box): boolean {
  return length > 0 && (name === "h1" || name === "main" || attribs.role === "main");
}

function isInContent(box: Box): boolean {
  return lineageOf(box).some(
    ({ name, attribs }) => /^(?:article|section|main|li|blockquote|td)$/.test(name) || attribs.role === "main",
  );
}

/** It may well have more words than a short page. */
function isSiteFooter(box: Box): boolean {
  const { name, attribs } = box;
  const isNamed = name === "div" && (SITE_FOOTER.test(attribs.class ?? "") || SITE_FOOTER.test(attribs.id ?? ""));
  return (isNamed || name === "footer" || attribs.role === "contentinfo") && !isInContent(box);
}

function isFurniture(box: Box): boolean {
  const { name, attribs, label } = box;
  if (attribs.role === "complementary" && isCallout(box)) return false;
  if (name === "nav" || name === "dialog" || FURNITURE_ROLES.has(attribs.role ?? "")) return true;
  if (name === "header" || name === "footer") {
    const isOfTheSite = !lineageOf(box).some((outer) => /^(?:article|section|main|li|blockquote)$/.test(outer.name));
    return isOfTheSite && (name === "footer" || (linkShare(box) > 0.5 && box.parent?.name === "body"));
  }
  if (!NAVIGATION.test(label) || isNamedByItsHeading(box)) return false;
  return /cookie|consent|gdpr/.test(label) ? /banner|notice|bar|consent|popup/.test(label) : box.proseLength === 0;
}

/** A button, unless it is the text of a heading that folds its section, or of one that sorts its column. */
function isControl(box: Box): boolean {
  if (box.name !== "button" || /^(?:h\d|dt|summary)$/.test(box.parent?.name ?? "")) return false;
  const cell = lineageOf(box).find(({ name }) => name === "th" || name === "td");
  return cell?.name !== "th" || (cell !== box.parent && cell.length > box.length);
}

/** The `¶` or `#` that links to its own heading. */
function isHeadingMark(box: Box): boolean {
  return box.name === "a" && box.length === 1 && /^[¶#§\u200b]$/.test(textIn(box).trim());
}

/** Documentation makes a section's id from its heading, so `id="sharing-data"` there is a subject, not a function. */
function isNamedByItsHeading(box: Box): boolean {
  if (isHeading(box)) return !box.attribs.class;
  const isPlainSection =
    box.name === "section" ? !box.attribs.class : /^(?:section|(?:ref)?sect\d)$/.test(box.attribs.class ?? "");
  return isPlainSection && !/^ *(?:comments|related) *$/.test(box.label);
}

/** Takes out what stands around and inside an article without being part of it, and marks captions. */
export function cutSurroundings(page: Box, aroundHeadline: Set<Box>): Box {
  const { proseLength } = page;
  return cut(
    page,
    (box) => {
      if (aroundHeadline.has(box) && box.proseLength > 0.1 * proseLength) return false;
      const isComments = /\b(?:comments|commentlist)\b/.test(box.label) && boxesIn(box, isArticleBody).length === 0;
      if (box.proseLength > proseLength / 2 && !(isComments && aroundHeadline.size > 0)) return false;
      box.isCallout = !AROUND_AN_ARTICLE.test(box.label) && (isCallout(box) || isDigression(box));
      if (box.isCallout) return false;
      if (isCaption(box)) box.isDisplay = true;
      return !aroundHeadline.has(box) && isSurrounding(box);
    },
    isKeptWhole,
  );
}

/** Rules made for an article's prose do not look inside these. */
export function isKeptWhole(box: Box): boolean {
  return box.isCallout || isData(box);
}

export function isArticleBody({ attribs, label }: Box): boolean {
  return attribs.itemprop === "articleBody" || /\b(?:article|entry|post|story) (?:body|content|text)\b/.test(label);
}

function isCaption(box: Box): boolean {
  if (box.name === "figure") return boxesIn(box, ({ name }) => /^(?:pre|table|blockquote)$/.test(name)).length === 0;
  return box.name === "figcaption" || (CAPTION.test(box.label) && box.name !== "caption");
}

function isSurrounding(box: Box): boolean {
  const { name, attribs, label, parent } = box;
  if (name === "footer") return parent?.name !== "blockquote";
  if (name === "aside") return !/\bfootnote/.test(label);
  // A word within a sentence stays, whatever it is called.
  if (!isBlock(box) && parent?.name === "p" && parent.length > 2 * box.length) return false;
  if (name === "time") return parent?.ownLength === 0 && parent.name !== "li";
  if (/^(?:author|datePublished|dateModified)$/.test(attribs.itemprop ?? "")) return true;
  if (!AROUND_AN_ARTICLE.test(label) || isNamedByItsHeading(box) || TAXONOMY.test(attribs.class?.slice(0, 500) ?? ""))
    return false;
  return !EMBEDDED_POST.test(label);
}
