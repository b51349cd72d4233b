/** Writes a typeset formula as TeX, for pages that do not keep its source. Symbols stay Unicode, which TeX for the web reads. */
import { type ChildNode, type Element, isTag } from "domhandler";
import { rawTextOf } from "../page/text.ts";
import { findElements, hasClass } from "../page/tree.ts";

const FUNCTION = /^(?:arc(?:sin|cos|tan)|(?:sin|cos|tan|cot)h?|sec|csc|ln|log|exp|lim|max|min|sup|inf|det|gcd)$/;
const ESCAPED: Record<string, string> = { "\\": "\\backslash ", "^": "\\wedge ", "~": "\\sim ", "−": "-" };
const ACCENTS = new Map(
  Object.entries({
    overline: "¯‾―_\u0304\u0305",
    vec: "→\u20d7",
    hat: "^ˆ\u0302",
    tilde: "~˜\u0303",
    dot: "˙.\u0307",
    ddot: "¨\u0308",
  }).flatMap(([command, signs]) => Array.from(signs, (sign) => [sign, command] as const)),
);
const ALPHABETS = new Map([
  ["bold", "mathbf"],
  ["double-struck", "mathbb"],
  ["script", "mathcal"],
  ["fraktur", "mathfrak"],
]);

function escaped(text: string): string {
  return text
    .replace(/[\u200b\u2061-\u2064]/g, "")
    .replace(/[\u{1d400}-\u{1d7ff}ℎ]/gu, (letter) => letter.normalize("NFKC"))
    .replace(/[\\^~−{}$%#&_]/g, (sign) => ESCAPED[sign] ?? `\\${sign}`);
}

function grouped(tex: string): string {
  return /^(?:.|[\d.]+|\\[a-z]+ ?)$/u.test(tex) ? tex.trim() : `{${tex}}`;
}

/** MathJax's drawings name each node after the MathML element that it stands for. */
function kindOf({ name, attribs }: Element): string {
  return attribs["data-mml-node"] ?? name.replace(/^(?:\w+:|mjx-)/, "");
}

/** The MathML nodes directly under one, whatever boxes a drawing puts around them. */
function operandsOf(element: Element): Element[] {
  return element.children.filter(isTag).flatMap((child) => {
    const kind = kindOf(child);
    if (/^(?:annotation|surd|title|defs|rect)/.test(kind)) return [];
    const isLayout = !child.attribs["data-mml-node"] && /^(?:mjx-(?!m|texatom)|g$|svg$)/.test(child.name);
    return isLayout ? operandsOf(child) : child;
  });
}

/** A drawn character is named by its code point. */
function charactersOf(token: Element): string {
  const drawn = findElements(token, () => true).map(({ attribs }) => {
    const code = /^[\dA-F]{2,5}$/.exec(attribs["data-c"] ?? "") ?? /(?<=mjx-c)[\dA-F]{2,5}\b/.exec(attribs.class ?? "");
    return code ? String.fromCodePoint(Number.parseInt(code[0], 16)) : "";
  });
  return rawTextOf(token).trim() || drawn.join("");
}

/** MathJax draws what is on top before what is under it, and a radical sign as an operator of its own. */
function inMathmlOrder(element: Element, operands: Element[]): Element[] {
  const { name, attribs } = element;
  const drawn = name.startsWith("mjx-") ? name : attribs["data-mml-node"];
  const hasScripts = element.children.some((child) => isTag(child) && child.name === "mjx-script");
  if (drawn === "msqrt") return operands.slice(0, -1);
  if (drawn?.endsWith("msubsup") || hasScripts) return [...operands.slice(0, 1), ...operands.slice(1).reverse()];
  return /^mjx-m(?:root|over|underover)$/.test(name) ? operands.toReversed() : operands;
}

export function texOfMathml(element: Element): string {
  const kind = kindOf(element);
  const { attribs } = element;
  if (/^(?:m[inos]|mtext|c[in])$/.test(kind)) {
    const text = escaped(charactersOf(element));
    if (FUNCTION.test(text)) return `\\${text} `;
    if (kind === "mtext" && text) return `\\text{${escaped(rawTextOf(element)) || text}}`;
    const alphabet = ALPHABETS.get(attribs.mathvariant ?? "");
    return alphabet ? `\\${alphabet}{${text}}` : text;
  }
  if (kind === "mphantom") return "";
  const operands = inMathmlOrder(element, operandsOf(element));
  const parts = operands.map(texOfMathml);
  const [first = "", second = "", third = ""] = parts;
  switch (kind) {
    case "mfrac":
      return /^0[a-z]*$/.test(attribs.linethickness ?? "")
        ? `{${first} \\atop ${second}}`
        : `\\frac{${first}}{${second}}`;
    case "msqrt":
      return `\\sqrt{${parts.join("")}}`;
    case "mroot":
      return `\\sqrt[${second}]{${first}}`;
    case "mover": {
      const mark = operands[1] ? charactersOf(operands[1]) : "";
      const accent = ACCENTS.get(mark);
      return accent ? `\\${accent}{${first}}` : `\\overset{${second}}{${first}}`;
    }
    case "msup":
      return `${grouped(first)}^{${second}}`;
    case "msub":
    case "munder":
      return `${grouped(first)}_{${second}}`;
    case "msubsup":
    case "munderover":
      // A drawing has its lower limit inside the base.
      if (parts.length === 2) return `${first}^{${second}}`;
      return `${grouped(first)}_{${second}}^{${third}}`;
    case "mmultiscripts": {
      const split = operands.findIndex((operand) => kindOf(operand) === "mprescripts");
      const scripts = (some: string[]) => some.map((tex, at) => tex && `${at % 2 ? "^" : "{}_"}{${tex}}`).join("");
      if (split < 0) return first + scripts(parts.slice(1));
      return `{}${scripts(parts.slice(split + 1))}${first}${scripts(parts.slice(1, split))}`;
    }
    case "mfenced": {
      const between = escaped((attribs.separators ?? ",").trim().charAt(0));
      return escaped(attribs.open ?? "(") + parts.join(between) + escaped(attribs.close ?? ")");
    }
    case "mtable":
      return `\\begin{matrix}${parts.join(" \\\\ ")}\\end{matrix}`;
    case "mtr":
    case "mlabeledtr":
      return parts.join(" & ");
    case "mspace":
      return "\\ ";
    case "maction":
    case "semantics":
      return first;
    default:
      if (operands.length === 0) return escaped(rawTextOf(element).trim());
      // Two numbers side by side are not one.
      return parts
        .map((tex, at) => (/^\d/.test(tex) && /\d/.test(parts[at - 1]?.at(-1) ?? "") ? `\\,${tex}` : tex))
        .join("");
  }
}

/** KaTeX stacks the parts of a fraction, and scripts, from the bottom up. */
export function texOfKatex(node: ChildNode): string {
  if (!isTag(node)) return node.type === "text" ? escaped(node.data) : "";
  const kind = ["mfrac", "msupsub", "sqrt"].find((name) => hasClass(node, name));
  const [stack] = kind ? findElements(node, (inner) => hasClass(inner, "vlist-t"), 1) : [];
  const [column] = stack ? findElements(stack, (inner) => hasClass(inner, "vlist"), 1) : [];
  if (!stack || !column) return node.children.map(texOfKatex).join("");
  const [low = "", high] = column.children.map(texOfKatex).filter(Boolean);
  if (kind === "mfrac") return `\\frac{${high ?? ""}}{${low}}`;
  if (kind === "sqrt") {
    const index = node.children.find((child) => isTag(child) && hasClass(child, "root"));
    if (!index) return `\\sqrt{${low}}`;
    return `\\sqrt[${low}]{${node.children
      .filter((child) => child !== index)
      .map(texOfKatex)
      .join("")}}`;
  }
  if (high !== undefined) return `_{${low}}^{${high}}`;
  return `${hasClass(stack, "vlist-t2") ? "_" : "^"}{${low}}`;
}
