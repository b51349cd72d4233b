/** The selectors that a person might write for an element. */
import { type Element, isTag, type ParentNode } from "domhandler";
import { textOf } from "../../extract/page/text.ts";
import { ancestorsOf } from "./likeness.ts";
import { best } from "./measures.ts";

const PLAIN_NAME = /^[a-z_][\w-]*$/i;
const STABLE_ATTRIBUTE = /^(itemprop|property|name|rel|role|aria-label|data-[\w-]+)$/;
const TELLING_TAG = /^(h1|main|article|time|address|title|table|nav)$/;
/** Made by a build tool, and likely to change at the site's next release. */
const GENERATED = /^(css|sc|jsx|svelte)-|^_|\d[a-z]|[a-z]\d{2}|\d{3}|^[^aeiouy]{4,}$/i;
export const PRESENTATIONAL =
  /^([mp][trblxy]?|[wh]|text|font|tracking|leading|justify|bg|col|gap|d|flex|grid|border|rounded)(-|$)|^(row|wrap|wrapper|inner|container|active|odd|even)$/;

export interface Written {
  selector: string;
  /** About 1 for each part that says what the element is, and more for each that says how it looks or where it lies. */
  cost: number;
}

function costOfName(name: string): number {
  if (GENERATED.test(name)) return 3;
  return PRESENTATIONAL.test(name) ? 2.5 : 1;
}

/** Ways to name an element by itself. Text from the page gets in only where it needs no escaping. */
function descriptionsOf({ name, attribs }: Element): Written[] {
  const tag = PLAIN_NAME.test(name) ? name : "*";
  const classes = (attribs.class ?? "")
    .split(/\s+/)
    .filter((word) => PLAIN_NAME.test(word))
    .slice(0, 8);
  const found: Written[] = [{ selector: tag, cost: TELLING_TAG.test(tag) ? 0.9 : 1.6 }];
  for (const [index, word] of classes.entries()) {
    found.push(
      { selector: `.${word}`, cost: costOfName(word) },
      { selector: `${tag}.${word}`, cost: costOfName(word) + 0.4 },
    );
    const previous = classes[index - 1];
    if (previous) found.push({ selector: `.${previous}.${word}`, cost: costOfName(previous) + costOfName(word) });
  }
  for (const [attribute, value] of Object.entries(attribs)) {
    if (attribute === "id" && PLAIN_NAME.test(value)) found.push({ selector: `#${value}`, cost: costOfName(value) });
    if (!STABLE_ATTRIBUTE.test(attribute)) continue;
    if (attribute.startsWith("data-")) found.push({ selector: `[${attribute}]`, cost: costOfName(attribute) + 0.2 });
    if (!/^[a-z][a-z :_-]{0,40}$/i.test(value)) continue;
    const test = `[${attribute}=${PLAIN_NAME.test(value) ? value : `"${value}"`}]`;
    found.push({ selector: tag === "a" || tag === "meta" ? tag + test : test, cost: 0.9 });
  }
  return found;
}

function labelOf(element: Element): string | undefined {
  return /^\p{L}[\p{L} ]{0,28}\p{L}(?=[^\p{L}]*$)/u.exec(textOf(element, true))?.[0];
}

/** Ways to tell an element from siblings that look the same: by its label, or else by its place. */
function distinctionsOf(element: Element): Written[] {
  const siblings = element.parent?.children.filter(isTag) ?? [];
  const position = siblings.indexOf(element);
  if (siblings.length < 2 || !PLAIN_NAME.test(element.name)) return [];
  const found = [{ selector: `${element.name}:nth-child(${position + 1})`, cost: 5 }];
  if (position === siblings.length - 1) found.push({ selector: `${element.name}:last-child`, cost: 4.5 });
  const previous = siblings[position - 1];
  const label = previous && labelOf(previous);
  if (label && PLAIN_NAME.test(previous.name)) {
    found.push({ selector: `${previous.name}:contains("${label}") + ${element.name}`, cost: 2.8 });
  }
  const ownLabel = labelOf(element);
  if (ownLabel) found.push({ selector: `${element.name}:contains("${ownLabel}")`, cost: 3.2 });
  return found;
}

/** Each matches `element` when asked of `scope`, and may match others too. */
export function selectorsFor(element: Element, scope: ParentNode): Written[] {
  const ancestors = ancestorsOf(element);
  const within = isTag(scope) ? ancestors.slice(0, ancestors.indexOf(scope)) : ancestors.slice(0, -1);
  const cheapest = (of: Element, count: number) => best(descriptionsOf(of), ({ cost }) => -cost, count);
  const tails = [...cheapest(element, 4), ...distinctionsOf(element)];
  const nested = within.slice(0, 8).flatMap((ancestor, level) =>
    [...cheapest(ancestor, 2), ...(level < 3 ? distinctionsOf(ancestor) : [])].flatMap((head) =>
      tails.flatMap((tail) =>
        (level === 0 ? [" ", " > "] : [" "]).map((joint) => ({
          selector: head.selector + joint + tail.selector,
          cost: head.cost + tail.cost + joint.length * 0.1 + level * 0.02,
        })),
      ),
    ),
  );
  return [...descriptionsOf(element), ...distinctionsOf(element), ...nested];
}
