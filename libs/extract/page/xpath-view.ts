import { type AnyNode, type Document, type Element, isTag } from "domhandler";
import { findElements } from "./tree.ts";

const ATTRIBUTE_NODE = 2;
const PRECEDES = 2;
const FOLLOWS = 4;

/** Shows a page's tree to the XPath library, which expects the W3C's DOM. It follows changes made through `$`. */
export class TreeView {
  readonly #tree: Document;
  readonly #views = new Map<AnyNode, NodeView>();
  readonly #positions = new Map<AnyNode, number>();
  #nextPosition = 0;
  #namespaces: Map<string, string> | undefined;

  constructor(tree: Document) {
    this.#tree = tree;
  }

  get root(): NodeView {
    return this.viewOf(this.#tree);
  }

  viewOf(node: AnyNode): NodeView {
    let view = this.#views.get(node);
    if (!view) {
      view = new NodeView(node, this);
      this.#views.set(node, view);
    }
    return view;
  }

  /** A node's place in document order. */
  positionOf(node: AnyNode): number {
    if (!this.#positions.has(node)) this.#number(topOf(node));
    return this.#positions.get(node) ?? 0;
  }

  /** A prefix means what the document first declares it to, and itself if undeclared, so names match as written. */
  namespaceOf(prefix: string): string {
    this.#namespaces ??= declaredNamespaces(this.#tree);
    return this.#namespaces.get(prefix) ?? prefix;
  }

  #number(node: AnyNode): void {
    this.#positions.set(node, this.#nextPosition++);
    if ("children" in node) for (const child of node.children) this.#number(child);
  }
}

function topOf(node: AnyNode): AnyNode {
  return node.parent ? topOf(node.parent) : node;
}

function declaredNamespaces(tree: Document): Map<string, string> {
  const namespaces = new Map<string, string>();
  for (const element of findElements(tree, () => true).reverse()) {
    for (const [name, uri] of Object.entries(element.attribs)) {
      if (name.startsWith("xmlns:")) namespaces.set(name.slice("xmlns:".length), uri);
    }
  }
  return namespaces;
}

abstract class NamedView {
  abstract readonly nodeType: number;
  abstract readonly position: number;
  readonly nodeName: string;
  readonly localName: string;
  readonly prefix: string | null;
  protected readonly tree: TreeView;

  constructor(name: string, tree: TreeView) {
    const colon = name.indexOf(":");
    this.nodeName = name;
    this.localName = name.slice(colon + 1);
    this.prefix = colon === -1 ? null : name.slice(0, colon);
    this.tree = tree;
  }

  get ownerDocument(): NodeView {
    return this.tree.root;
  }

  get namespaceURI(): string | null {
    return this.prefix === null ? null : this.tree.namespaceOf(this.prefix);
  }

  compareDocumentPosition(other: NamedView): number {
    return other.position < this.position ? PRECEDES : FOLLOWS;
  }
}

export class AttributeView extends NamedView {
  readonly nodeType = ATTRIBUTE_NODE;
  readonly ownerElement: NodeView;
  readonly #source: Element;
  readonly #index: number;

  constructor(name: string, source: Element, index: number, tree: TreeView) {
    super(name, tree);
    this.ownerElement = tree.viewOf(source);
    this.#source = source;
    this.#index = index;
  }

  get value(): string {
    return this.#source.attribs[this.nodeName] ?? "";
  }

  get nodeValue(): string {
    return this.value;
  }

  /** After its element, and before that element's first child. */
  get position(): number {
    return this.ownerElement.position + (this.#index + 1) / (this.#index + 2);
  }
}

export class NodeView extends NamedView {
  readonly node: AnyNode;
  readonly nodeType: number;
  #attributes: Map<string, AttributeView> | undefined;

  constructor(node: AnyNode, tree: TreeView) {
    super(isTag(node) ? node.name : "", tree);
    this.node = node;
    this.nodeType = node.nodeType;
  }

  get position(): number {
    return this.tree.positionOf(this.node);
  }

  get nodeValue(): string | null {
    return "data" in this.node ? this.node.data : null;
  }

  get parentNode(): NodeView | null {
    return this.node.parent && this.tree.viewOf(this.node.parent);
  }

  get firstChild(): NodeView | null {
    return "children" in this.node ? this.#nearest(this.node.firstChild, "next") : null;
  }

  get nextSibling(): NodeView | null {
    return this.#nearest(this.node.next, "next");
  }

  get previousSibling(): NodeView | null {
    return this.#nearest(this.node.prev, "prev");
  }

  get attributes(): { length: number; item(index: number): AttributeView | undefined } | null {
    const { node } = this;
    if (!isTag(node)) return null;
    const views = Object.keys(node.attribs).map((name) => this.#attribute(name, node));
    return { length: views.length, item: (index) => views[index] };
  }

  /** For `id()`. */
  getElementById(id: string): NodeView | null {
    const [found] = "children" in this.node ? findElements(this.node, (element) => element.attribs.id === id, 1) : [];
    return found ? this.tree.viewOf(found) : null;
  }

  /** For `lang()`, which asks for `xml:lang`. */
  getAttributeNodeNS(_namespace: string, localName: string): AttributeView | null {
    const { node } = this;
    if (!isTag(node)) return null;
    const name = [`xml:${localName}`, localName].find((candidate) => candidate in node.attribs);
    return name ? this.#attribute(name, node) : null;
  }

  #attribute(name: string, element: Element): AttributeView {
    this.#attributes ??= new Map();
    const view = this.#attributes.get(name) ?? new AttributeView(name, element, this.#attributes.size, this.tree);
    this.#attributes.set(name, view);
    return view;
  }

  /** Passes over doctypes, declarations and the content of templates, which are not nodes to XPath. */
  #nearest(start: AnyNode | null, direction: "next" | "prev"): NodeView | null {
    let node = start;
    while (node?.type === "directive" || node?.type === "root") node = node[direction];
    return node && this.tree.viewOf(node);
  }
}
