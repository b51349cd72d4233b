/** A page's `main` says where its content is, however little that is beside its small print. Some pages misplace it. */
import { isArticleBody } from "./clutter.ts";
import { type Box, boxesIn, isBox, isHeading, lineageOf, measure } from "./outline.ts";

/** More prose than this outside a shorter `main` is no footer. */
const MAX_SMALL_PRINT = 2000;
const MIN_CONTENT_LENGTH = 10;

const isMain = ({ name, attribs }: Box): boolean => name === "main" || attribs.role === "main";

export function mainOf(page: Box): Box | undefined {
  const [main, ...others] = boxesIn(page, isMain);
  return main && main.length > 0 && others.length === 0 ? main : undefined;
}

/** Takes out all but `main` and the headline, unless the story seems to be elsewhere. */
export function narrowToMain(page: Box, headline: Box | undefined, claimsArticle: boolean): void {
  const main = mainOf(page);
  if (!main) return;
  const [first] = boxesIn(page, (box) => box === main || box === headline);
  const isHeadlineAfter = headline && first === main && !lineageOf(headline).includes(main);
  const framing = boxesIn(main, (box) => box.name === "form" || box === headline || (!headline && isHeading(box)));
  const content = framing.reduce((length, box) => length - box.length, main.length);
  if (isHeadlineAfter || content < MIN_CONTENT_LENGTH) return;

  const kept = new Set([...lineageOf(main), ...(headline ? lineageOf(headline) : [])]);
  const outside = page.proseLength - main.proseLength;
  const isStory = (box: Box) =>
    !kept.has(box) &&
    box.proseLength > main.proseLength &&
    (box.name === "article" || isArticleBody(box) || /\bstory\b/.test(box.label));
  if (outside > main.proseLength && (claimsArticle || outside > MAX_SMALL_PRINT || boxesIn(page, isStory)[0])) return;
  for (const box of kept) {
    const lineage = lineageOf(box);
    if (box !== headline && !lineage.includes(main))
      box.children = box.children.filter((child) => isBox(child) && kept.has(child));
  }
  measure(page);
}
