/** Notes and warnings are set apart as adverts and sidebars are, but belong to the text. */
import { type Box, boxesIn, isBox, linkShare, textIn } from "./outline.ts";
import { isData } from "./tables.ts";

const KINDS =
  `notes?|notice|tips?|hint|info|warn|warning|caution|danger|important|attention|deprecated|example|remember|nb
|hinweis|achtung|warnung|wichtig|tipp|remarque|avertissement|astuce|nota|aviso|advertencia|importante|attenzione`.replace(
    "\n",
    "",
  );
const NAMED = new RegExp(
  `\\b(?:${KINDS}|footnotes?|endnotes?|topic|abstract|sidenote|marginnote|callout|alert)\\b`,
  "i",
);
const LABELLED = new RegExp(`^(?:[⚠💡ℹ❗🚨📝]|[^\\p{L}]{0,4}(?:(?:${KINDS})\\b|注意|警告|внимание|примечание))`, "iu");
/** What documentation generators call theirs. */
const ADMONITION = /\b(?:admonition(?:block)?|notecard|markdown alert|custom block|starlight aside)\b/;
const BOXED = /\b(?:callout|alert|hint|panel|box|message)\b/;
const PULLED = /quote|\bpull|rail|widget/;
const APPEAL = /\b(?:subscribe|sign up|newsletters?|donate|follow (?:us|me|her|him))\b/i;
const MAX_LENGTH = 3000;

/** Whether its markup or its first word says that a box is a note. */
export function isCallout(box: Box): boolean {
  const { name, label, attribs } = box;
  if (!/^(?:aside|div|section|details)$/.test(name) || box.length === 0 || box.length > MAX_LENGTH) return false;
  if (ADMONITION.test(label) || /^(?:note|doc-(?:notice|tip|example|footnote|endnotes?))$/.test(attribs.role ?? ""))
    return true;
  if (linkShare(box) > 0.6) return false;
  if (name !== "aside") return BOXED.test(label) && NAMED.test(label.replace(BOXED, "")) && !APPEAL.test(textIn(box));
  const names = `${label} ${attribs["aria-label"]} ${attribs["data-type"]} ${attribs["epub:type"]}`;
  const text = textIn(box)
    .trim()
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ");
  return (NAMED.test(names) || LABELLED.test(text)) && !APPEAL.test(text);
}

/** An unnamed `aside` of sentences among the paragraphs, unless it quotes them to catch the eye. */
export function isDigression(box: Box): boolean {
  if (box.name !== "aside" || box.length > MAX_LENGTH || linkShare(box) > 0.25 || PULLED.test(box.label)) return false;
  const siblings = box.parent?.children.filter(isBox) ?? [];
  const index = siblings.indexOf(box);
  const isText = (other?: Box) =>
    !!other && (/^(?:p|pre|h[2-6]|[uod]l|table)$/.test(other.name) || boxesIn(other, isData).length > 0);
  if (!isText(siblings[index - 1]) || !isText(siblings[index + 1])) return false;
  const text = textIn(box).trim();
  const isCode = boxesIn(box, ({ name }) => name === "pre").length > 0;
  if (!isCode && (!/[.!?。]\)?$/.test(text) || /^["“‘«]/.test(text) || APPEAL.test(text))) return false;
  if (boxesIn(box, ({ name }) => /^(?:img|form|blockquote|q)$/.test(name)).length > 0) return false;
  const near = siblings.slice(Math.max(0, index - 10), index + 10);
  return !near.some((other) => other !== box && textIn(other).includes(text.slice(1, 40)));
}
