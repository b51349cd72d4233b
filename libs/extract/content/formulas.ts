/** A page often holds a formula three times: as its source, as MathML and as a drawing. It is read once, as TeX. */
import { type Element, isTag, type ParentNode } from "domhandler";
import { parseHtml } from "../page/parse-html.ts";
import { rawTextOf } from "../page/text.ts";
import { findElements, hasClass, nextElement } from "../page/tree.ts";
import { texOfKatex, texOfMathml } from "./tex.ts";

export interface Formula {
  /** Empty for a drawing whose source follows it. */
  tex: string;
  isBlock: boolean;
}

const MATHJAX_2 = /(?:^|\s)(?:MathJax(?:_\w+)?|MJXc-display|mjx-chtml)(?:\s|$)/;
const TYPESET = /(?:^|\s)(?:katex|katex-display|mwe-math-element)(?:\s|$)/;
const HOLDS_TEX =
  /(?:^|\s)(?:math|maths|tex|latex|arithmatex|math-(?:tex|inline|display|container)|ztext-math)(?:\s|$)/;
const TEX_IMAGE = /(?:^|\s)(?:math|tex|latex|equation_image|mwe-math-fallback-\S+|ql-img-\S+)(?:\s|$)/;
const DELIMITED = /^(?:\\\((.+)\\\)|\\\[(.+)\\\]|\$\$(.+)\$\$|\$([^$]+)\$|(\\begin\{.+\}))$/s;
/** No formula holds an opening mark, so marks that are never closed cost one pass. */
const DELIMITED_IN_TEXT = /(\\\((?:[^\\]|\\[^()]){1,2000}\\\)|\\\[(?:[^\\]|\\[^[\]]){1,2000}\\\]|\$\$[^$]{1,2000}\$\$)/;

const isMathml = ({ name }: Element): boolean => name === "math" || name.endsWith(":math");
const isSource = ({ name, attribs }: Element): boolean => name === "script" && /^math\//i.test(attribs.type ?? "");
const firstIn = (root: ParentNode, test: (element: Element) => boolean) => findElements(root, test, 1)[0];

export function formulaOf(element: Element): Formula | undefined {
  if (isMathml(element)) return fromMathml(element);
  if (isSource(element)) {
    const { type = "" } = element.attribs;
    const source = rawTextOf(element);
    if (/mml/i.test(type)) return fromMarkup(source);
    return { tex: source.replace(/^\s*%\s*<!\[CDATA\[|%\s*\]\]>\s*$/g, ""), isBlock: /mode\s*=\s*display/.test(type) };
  }
  const { name, attribs } = element;
  const classes = attribs.class ?? "";
  if (name === "mjx-container" || TYPESET.test(classes)) return fromDrawing(element);
  if (MATHJAX_2.test(classes)) return precedesSource(element) ? { tex: "", isBlock: false } : fromDrawing(element);
  if (name === "img") return TEX_IMAGE.test(classes) ? fromImage(element) : undefined;
  if (name !== "math-renderer" && !HOLDS_TEX.test(classes)) return undefined;
  const tex = attribs["data-tex"] ?? attribs["data-latex"];
  if (tex) return { tex, isBlock: name === "div" };
  return element.children.some(isTag) ? undefined : delimited(rawTextOf(element));
}

/** Whether the page has a script that would typeset the TeX in its text. */
export function typesetsText(root: ParentNode): boolean {
  return !!firstIn(root, ({ name, attribs }) => name === "script" && /mathjax|katex/i.test(attribs.src ?? ""));
}

export function splitAtFormulas(text: string): (string | Formula)[] {
  return text.split(DELIMITED_IN_TEXT).map((piece, index) => (index % 2 === 1 && delimited(piece)) || piece);
}

function delimited(text: string): Formula | undefined {
  const [, inline, brackets, dollars, dollar, environment] = DELIMITED.exec(text.trim()) ?? [];
  const tex = inline ?? brackets ?? dollars ?? dollar ?? environment;
  // Two formulas with words between them have the same ends as one.
  return tex && !/\\\)|\$\$/.test(tex) ? { tex, isBlock: !inline && !dollar } : undefined;
}

/** MathJax 2 puts a preview and a drawing before the script. */
function precedesSource(element: Element): boolean {
  const next = nextElement(element);
  const source = next && MATHJAX_2.test(next.attribs.class ?? "") ? nextElement(next) : next;
  return !!source && isSource(source);
}

function fromMathml(math: Element): Formula {
  const { alttext = "", display, mode } = math.attribs;
  const source = firstIn(
    math,
    ({ name, attribs }) => name.endsWith("annotation") && /tex$/i.test(attribs.encoding ?? ""),
  );
  // An `alttext` may also be the formula in spoken words.
  const tex = (source && rawTextOf(source).trim()) || (/[\\^_]/.test(alttext) ? alttext : texOfMathml(math));
  return { tex: withoutStyle(tex), isBlock: display === "block" || mode === "display" };
}

function fromMarkup(markup: string): Formula | undefined {
  const math = firstIn(parseHtml(markup).root, isMathml);
  return math && fromMathml(math);
}

function fromImage({ attribs: { alt = "", class: classes = "" } }: Element): Formula | undefined {
  if (!alt.trim()) return undefined;
  return delimited(alt) ?? { tex: withoutStyle(alt), isBlock: /display/.test(classes) };
}

function fromDrawing(drawing: Element): Formula | undefined {
  const { display, class: classes = "", "data-mathml": markup } = drawing.attribs;
  const isBlock = display === "true" || /[-_]display/i.test(classes);
  const math = firstIn(drawing, isMathml);
  const kept = math ? fromMathml(math) : markup ? fromMarkup(markup) : undefined;
  if (kept) return { tex: kept.tex, isBlock: isBlock || kept.isBlock };
  const nodes = firstIn(drawing, ({ name, attribs }) => name === "mjx-math" || attribs["data-mml-node"] === "math");
  if (nodes) return { tex: nodes.attribs["data-latex"] ?? texOfMathml(nodes), isBlock };
  const katex = firstIn(drawing, (inner) => hasClass(inner, "katex-html"));
  return katex && { tex: texOfKatex(katex), isBlock };
}

/** MediaWiki wraps every formula so. */
function withoutStyle(tex: string): string {
  return /^\{\\(?:display|text)style\b(.*)\}$/s.exec(tex.trim())?.[1] ?? tex;
}
