import { type Box, boxesIn, isBlock, isBox, isHeading, linkShare } from "./outline.ts";

const MIN_TEASERS = 3;
const MAX_TEASER_LENGTH = 600;

/**
 * The cards that stand for other pages, such as products, results and related stories: a row of short siblings of
 * one kind, each with a link that is not part of a sentence.
 */
export function teasersIn(box: Box, found = new Set<Box>()): Set<Box> {
  const kinds = new Map<string, Box[]>();
  for (const child of box.children.filter(isBox)) {
    if (child.length === 0) continue;
    const kind = `${child.name} ${child.label.trim().split(" ", 1)[0]}`;
    const alike = kinds.get(kind) ?? [];
    kinds.set(kind, alike);
    alike.push(child);
  }
  for (const alike of kinds.values()) {
    const isRow = alike.length >= MIN_TEASERS && alike.every(isCard);
    for (const child of alike) {
      if (isRow) found.add(child);
      else teasersIn(child, found);
    }
  }
  return found;
}

function isCard(box: Box): boolean {
  if (box.length > MAX_TEASER_LENGTH || box.linkLength === 0 || /^(?:p|tr|td|dd|dt|blockquote|figure)$/.test(box.name))
    return false;
  // An embedded post also ends in a link.
  if (boxesIn(box, ({ name }) => name === "blockquote").length > 0) return false;
  const inner = boxesIn(box, (part) => isBlock(part) && part.length > 0 && part.length < box.length);
  return inner.length > 0 && hasLinkOfItsOwn(box);
}

function hasLinkOfItsOwn(box: Box): boolean {
  if (box.name === "a") return box.length > 0 && /^[^#]/.test(box.attribs.href ?? "");
  const isSentence = (box.name === "p" || isHeading(box)) && linkShare(box) < 0.7;
  return !isSentence && box.children.some((child) => isBox(child) && hasLinkOfItsOwn(child));
}
