import { type Box, boxesIn, isHeading, lineageOf, textIn } from "./outline.ts";

/** The heading that makes up most of one of the page's titles, which often add the site's name; else a lone `h1`. */
export function findHeadline(page: Box, titles: string[]): Box | undefined {
  const headings = boxesIn(page, isHeading).filter((heading) => heading.length > 0 && !leadsHome(heading));
  const wanted = titles.map(lettersOf);
  const fitOf = (heading: Box): number => {
    const letters = lettersOf(textIn(heading));
    const shares = wanted.map((title) => {
      if (!letters || !title.includes(letters)) return 0;
      return letters.length / title.length + (title.startsWith(letters) ? 0.2 : 0) + (heading.name === "h1" ? 0.1 : 0);
    });
    return Math.max(0, ...shares);
  };
  let best: Box | undefined;
  let bestFit = 0.45;
  for (const heading of headings) {
    const fit = fitOf(heading);
    if (fit > bestFit) [best, bestFit] = [heading, fit];
  }
  // A heading that is a link, or a small part of a title, is the site's name.
  const firstRank = headings.filter((heading) => heading.name === "h1" && heading.linkLength === 0 && !fitOf(heading));
  return best ?? (firstRank.length === 1 ? firstRank[0] : undefined);
}

/** The site's name, even where it is all of the title. */
function leadsHome(heading: Box): boolean {
  const links = [
    ...lineageOf(heading),
    ...boxesIn(heading, ({ length, name }) => name === "a" && length === heading.length),
  ];
  return links.some(({ name, attribs }) => name === "a" && /^(?:\/|https?:\/\/[^/?#]+\/?)$/.test(attribs.href ?? ""));
}

function lettersOf(text: string): string {
  return text
    .slice(0, 500)
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "");
}
