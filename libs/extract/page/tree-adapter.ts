import type { ChildNode, Element, ParentNode } from "domhandler";
import type { Token, TreeAdapter } from "parse5";
import { adapter, type Htmlparser2TreeAdapterMap } from "parse5-htmlparser2-tree-adapter";
import { elementOf, textNodeOf } from "./lazy-nodes.ts";
import { emptyAttributes } from "./tree.ts";

/**
 * Builds cheerio's nodes, as cheerio's own adapter does, with less work: that one makes three dictionaries for each
 * element, and looks for a node from the start of its siblings although the parser works at their end.
 */
export const treeAdapter: TreeAdapter<Htmlparser2TreeAdapterMap> = {
  ...adapter,
  appendChild,
  insertBefore,

  createElement(name, namespace, attributes) {
    const element = elementOf(name, namespace);
    for (const attribute of attributes) setAttribute(element, attribute);
    return element;
  },

  adoptAttributes(element, attributes) {
    for (const attribute of attributes) {
      if (!(attribute.name in element.attribs)) setAttribute(element, attribute);
    }
  },

  insertText(parent, text) {
    const last = parent.children.at(-1);
    if (last?.type === "text") last.data += text;
    else appendChild(parent, textNodeOf(text));
  },

  insertTextBefore(parent, text, reference) {
    if (reference.prev?.type === "text") reference.prev.data += text;
    else insertBefore(parent, textNodeOf(text), reference);
  },

  detachNode(node) {
    const { parent, prev, next } = node;
    if (!parent) return;
    parent.children.splice(parent.children.lastIndexOf(node), 1);
    if (prev) prev.next = next;
    if (next) next.prev = prev;
    node.parent = node.prev = node.next = null;
  },
};

function setAttribute(element: Element, { name, value, namespace, prefix }: Token.Attribute): void {
  element.attribs[name] = value;
  if (namespace === undefined) return;
  element["x-attribsNamespace"] ??= emptyAttributes();
  element["x-attribsNamespace"][name] = namespace;
  element["x-attribsPrefix"] ??= emptyAttributes();
  element["x-attribsPrefix"][name] = prefix ?? "";
}

export function appendChild(parent: ParentNode, node: ChildNode): void {
  const last = parent.children.at(-1);
  node.parent = parent;
  if (last) {
    last.next = node;
    node.prev = last;
    parent.children.push(node);
  } else {
    // Most elements have one child, and a first push would make room for 17.
    parent.children = [node];
  }
}

function insertBefore(parent: ParentNode, node: ChildNode, reference: ChildNode): void {
  parent.children.splice(parent.children.lastIndexOf(reference), 0, node);
  node.parent = parent;
  node.prev = reference.prev;
  node.next = reference;
  if (reference.prev) reference.prev.next = node;
  reference.prev = node;
}
