/** An element's text in the pieces that its markup makes, since sites lay out one number or date in many elements. */
import { type Element, isTag, type ParentNode } from "domhandler";
import { withPlainDigits } from "./locale.ts";
import { SET_APART, UNSEEN } from "./text.ts";
import { contentOf } from "./tree.ts";

export interface Piece {
  /** With the digits 0 to 9, and white space collapsed but not trimmed. */
  text: string;
  /** The elements that start between the last piece that has more than white space and this one, and hold it. */
  opened: Element[];
  /** Those that held that piece, and have ended. */
  closed: Element[];
  /** Whether a line, a cell or something left out comes between the two. */
  isApart: boolean;
}

/** What to do with an element: read it, read it as if on a line of its own, leave a gap for it, or leave no trace. */
export type Treatment = "read" | "apart" | "gap" | "skip";

export function piecesOf(root: ParentNode, isHtml: boolean, treat: (element: Element) => Treatment): Piece[] {
  const pieces: Piece[] = [];
  let next: Piece = { text: "", opened: [], closed: [], isApart: false };
  const walk = (parent: ParentNode): void => {
    for (const node of contentOf(parent).children) {
      if (node.type === "text") add(withPlainDigits(node.data).replace(/\s+/g, " "));
      if (!isTag(node)) continue;
      if (!isHtml) walk(node);
      else if (!UNSEEN.has(node.name)) enter(node, treat(node));
    }
  };
  const enter = (element: Element, treatment: Treatment): void => {
    if (treatment === "skip") return;
    const isApart = treatment !== "read" || SET_APART.has(element.name);
    next.isApart ||= isApart;
    if (treatment === "gap") return;
    next.opened.push(element);
    walk(element);
    if (next.opened.at(-1) === element) next.opened.pop();
    else next.closed.push(element);
    next.isApart ||= isApart;
  };
  const add = (text: string): void => {
    next.text = next.text === " " ? ` ${text.trimStart()}` : text;
    if (!text.trim()) return;
    const last = pieces.at(-1);
    if (last && !next.isApart && next.opened.length + next.closed.length === 0) last.text += next.text;
    else pieces.push(next);
    next = { text: "", opened: [], closed: [], isApart: false };
  };
  walk(root);
  return pieces;
}
