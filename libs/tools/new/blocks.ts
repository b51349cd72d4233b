/** Finds the list that a page is about: its repeated blocks, and the link to its next page. */
import type { Element, ParentNode } from "domhandler";
import type { Page } from "../../extract/page/page.ts";
import { childElements } from "../../extract/page/tree.ts";
import { groupBy } from "../../util/group-by.ts";
import { best, mean, ratio } from "../repair/measures.ts";
import { literal } from "./code.ts";
import { contentElements, ownText, plainSelectors, rootOf, shapeOf, wholeText } from "./elements.ts";
import { type Field, fieldFor, fieldsOf, isDistinct, named, type Sample, varies } from "./fields.ts";

const LEAST_BLOCKS = 3;
const GROUPS_TRIED = 6;
const BLOCKS_SAMPLED = 20;
/** Of the page's own text. A smaller list is an aside to something else. */
const LEAST_TEXT_SHARE = 0.3;
/** Longer blocks are the sections of a text. */
const MAX_BLOCK_LENGTH = 1200;
const NEVER_A_BLOCK = /^(p|pre|dd|td|th|ul|ol|dl|tbody)$/;
const NEXT_TEXT = /^(?:(?:next|older|weiter|suivant|siguiente)(?: (?:page|posts|entries))?\s*[›»→>]*|[›»→])$/i;

export interface List {
  selector: string;
  count: number;
  first: Element;
  /** Where each block leads to a page of its own. */
  link: Field | undefined;
  fields: Field[];
}

function selectorOfGroup(page: Page, group: Element[]): string | undefined {
  const members = new Set(group);
  const fit = (selector: string): number => {
    const matches = page.$(selector).toArray();
    const shared = matches.filter((match) => members.has(match as Element)).length;
    return ratio(shared, group.length) * ratio(shared, matches.length);
  };
  const plain = group[0] ? plainSelectors(group[0], rootOf(page)) : [];
  const selectors = group[0]?.name === "tr" ? plain.flatMap((selector) => [selector, `${selector}:has(td)`]) : plain;
  return best(selectors, fit).find((selector) => fit(selector) > 0.7);
}

function detailLink(page: Page, samples: Sample[]): Field | undefined {
  const [home] = samples;
  if (!home) return undefined;
  const anchors = contentElements(home.root).filter(({ name, attribs }) => name === "a" && attribs.href);
  const links = best(anchors.slice(0, 8), (anchor) => wholeText(anchor).length, 8).map((anchor) =>
    fieldFor({ name: "url", reading: "link" }, anchor, home, samples),
  );
  const isAnchor = "name" in home.root && home.root.name === "a";
  const own: Field = { name: "url", reading: "link", values: samples.map(({ scope }) => scope.links()[0] ?? null) };
  return (isAnchor ? [own] : links).find((link) => link && isDistinct(link) && !link.values.includes(page.url));
}

function listOf(page: Page, group: Element[]): List | undefined {
  const selector = selectorOfGroup(page, group);
  if (!selector) return undefined;
  const roots = page.$(selector).toArray() as Element[];
  const samples = page
    .all(selector)
    .slice(0, BLOCKS_SAMPLED)
    .map((scope, index) => ({ scope, root: roots[index] as Element }));
  const fields = named(fieldsOf(samples).filter(varies));
  const [first] = roots;
  // Bare links are a table of contents.
  if (!first || fields.filter(({ reading }) => reading !== "texts").length < 2) return undefined;
  return { selector, count: roots.length, first, link: detailLink(page, samples), fields };
}

export function findList(page: Page): List | undefined {
  const elements = contentElements(rootOf(page));
  const lengths = new Map<ParentNode | null, number>();
  for (const element of elements.toReversed()) {
    const length = (lengths.get(element) ?? 0) + ownText(element).length;
    lengths.set(element, length).set(element.parent, (lengths.get(element.parent) ?? 0) + length);
  }
  const mayBeBlock = (element: Element): boolean =>
    Boolean(lengths.get(element)) &&
    !NEVER_A_BLOCK.test(element.name) &&
    ownText(element).length <= 80 &&
    (element.name !== "tr" || childElements(element, "td").length > 0);
  const groups = groupBy(elements.filter(mayBeBlock), (element) => `${shapeOf(element.parent)} ${shapeOf(element)}`);
  const meanLength = (group: Element[]): number => mean(group.map((element) => lengths.get(element) ?? 0));
  const share = (group: Element[]): number => (meanLength(group) * group.length) / (lengths.get(rootOf(page)) ?? 1);
  const likely = [...groups.values()].filter(
    (group) =>
      group.length >= LEAST_BLOCKS && share(group) >= LEAST_TEXT_SHARE && meanLength(group) <= MAX_BLOCK_LENGTH,
  );
  // Of rows and the cards in them, which hold the same text, the cards are the records.
  for (const group of best(likely, (group) => share(group) * group.length ** 0.25, GROUPS_TRIED)) {
    const list = listOf(page, group);
    if (list) return list;
  }
  return undefined;
}

export function findNextLink(page: Page): string | undefined {
  const leadsOn = (selector: string): boolean => page.links(selector).filter((url) => url !== page.url).length === 1;
  const labels = page.texts("a[href]").filter((text) => NEXT_TEXT.test(text));
  return [
    ...["a[rel~=next]", "link[rel~=next]", "a.next", ".next > a", 'a[aria-label^="next" i]'],
    ...labels.slice(0, 3).map((label) => `a:contains(${literal(label)})`),
  ].find(leadsOn);
}
