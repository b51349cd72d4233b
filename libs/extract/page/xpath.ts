import { isTag, type ParentNode } from "domhandler";
import { LRUCache } from "lru-cache";
import { CreelError, messageOf } from "../../util/errors.ts";
import { lazyPackage } from "../../util/lazy-package.ts";
import type { PageDocument } from "./document.ts";
import { type AttributeView, NodeView, TreeView } from "./xpath-view.ts";

type View = NodeView | AttributeView;

// The package's own types would bring the browser's globals into every file.
interface Library {
  parse(expression: string): Expression;
  XNodeSet: new () => NodeSet;
  XNumber: new () => Value;
  XBoolean: new () => Value;
}

interface Expression {
  evaluate(options: { node: NodeView; isHtml: boolean; namespaces: (prefix: string) => string }): Value;
}

interface Value {
  stringValue(): string;
  numberValue(): number;
  booleanValue(): boolean;
}

interface NodeSet extends Value {
  nodes: View[];
  size: number;
  tree: unknown;
  members?: Set<View>;
  add(node: View): void;
  toArray(): View[];
}

const xpathPackage = lazyPackage<Library>("xpath");
const expressions = new LRUCache<string, Expression>({ max: 1000 });

/** Evaluates XPath 1.0. Of the nodes that it finds, attributes, texts and comments are given as strings. */
export function evaluateXPath(
  expression: string,
  scope: ParentNode,
  document: PageDocument,
): string | number | boolean | (string | ParentNode)[] {
  const { XNodeSet, XNumber, XBoolean } = library();
  document.xpathView ??= new TreeView(document.root);
  const view = document.xpathView;
  let value: Value;
  try {
    value = parsed(expression).evaluate({
      node: view.viewOf(scope),
      isHtml: !document.xmlMode,
      namespaces: (prefix) => view.namespaceOf(prefix),
    });
  } catch (error) {
    throw new CreelError(`The XPath expression "${expression}" is not valid: ${messageOf(error)}.`);
  }
  if (value instanceof XNodeSet) return value.toArray().map(resultOf);
  if (value.constructor === XNumber) return value.numberValue();
  return value.constructor === XBoolean ? value.booleanValue() : value.stringValue();
}

function parsed(expression: string): Expression {
  const result = expressions.get(expression) ?? library().parse(expression);
  expressions.set(expression, result);
  return result;
}

function resultOf(view: View): string | ParentNode {
  if (view instanceof NodeView && (isTag(view.node) || view.node.type === "root")) return view.node;
  return view.nodeValue ?? "";
}

function library(): Library {
  const loaded = xpathPackage();
  loaded.XNodeSet.prototype.add = addToNodeSet;
  return loaded;
}

/** The package's own version looks for a duplicate by scanning the set, which is quadratic in a long result. */
function addToNodeSet(this: NodeSet, node: View): void {
  this.members ??= new Set(this.nodes);
  if (this.members.has(node)) return;
  this.members.add(node);
  this.nodes.push(node);
  this.size++;
  this.tree = null;
}
