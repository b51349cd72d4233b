import { select as selectLikeCheerio } from "cheerio-select";
import { compile } from "css-select";
import { type AnyNode, Element, isTag, type ParentNode } from "domhandler";
import * as domutils from "domutils";
import { LRUCache } from "lru-cache";
import { CreelError, messageOf } from "../../util/errors.ts";
import { attributeOf } from "./lazy-nodes.ts";
import { compileLinear } from "./siblings.ts";
import { contentOf, searchTree, type Tree } from "./tree.ts";

type Search = (scope: ParentNode, limit: number, tree: Tree) => Element[];

/** `+ dd`, `~ p` and `:scope` can match outside the scope's descendants. */
const STARTS_AT_SCOPE = /^\s*(?:[+~]|:scope\b)/;

/** css-select makes a selector relative only if the scope that it is compiled for has a parent element. */
const STAND_IN_SCOPE = Object.assign(new Element("div", {}), { parent: new Element("div", {}) });

/**
 * A selector that serves many searches cannot remember which ancestors failed, so `.a div div p` tries every
 * combination of them. Past this depth, compiling it anew for each search is the cheaper way.
 */
const MAX_SHALLOW_DEPTH = 48;

const adapter = {
  ...domutils,
  getAttributeValue: attributeOf,
  hasAttrib: (element: Element, name: string) => (attributeOf(element, name) ?? null) !== null,
};

const searchesBySelector = new LRUCache<string, (Search | undefined)[]>({ max: 1000 });

/** The first `limit` elements that a selector matches under a scope, as cheerio's `find` gives them. */
export function select(selector: string, scope: ParentNode, tree: Tree, limit: number): Element[] {
  const { xmlMode, depth } = tree;
  if (typeof selector !== "string" || selector.trim() === "") {
    throw new CreelError(`A selector must be a string such as "h1", not ${JSON.stringify(selector)}.`);
  }
  try {
    const root = contentOf(scope);
    const search =
      depth > MAX_SHALLOW_DEPTH ? cheerioSearch(selector, xmlMode) : searchFor(selector, xmlMode, isTag(root));
    return search(root, limit, tree);
  } catch (error) {
    throw new CreelError(`The selector "${selector}" is not valid: ${messageOf(error)}.${hintFor(selector)}`);
  }
}

function searchFor(selector: string, xmlMode: boolean, isRelative: boolean): Search {
  let searches = searchesBySelector.get(selector);
  if (!searches) {
    searches = [];
    searchesBySelector.set(selector, searches);
  }
  const variant = (xmlMode ? 2 : 0) + (isRelative ? 1 : 0);
  searches[variant] ??= compiledSearch(selector, xmlMode, isRelative) ?? cheerioSearch(selector, xmlMode);
  return searches[variant];
}

/** A search that tests one element at a time, or null for a selector that cannot be matched that way. */
function compiledSearch(selector: string, xmlMode: boolean, isRelative: boolean): Search | null {
  if (STARTS_AT_SCOPE.test(selector)) return null;
  // The compiled selector reads its scope from this array each time, so one compilation serves every element.
  const context: AnyNode[] = [STAND_IN_SCOPE];
  let compiled: ReturnType<typeof compileLinear>;
  try {
    compiled = compileLinear(selector, (tokens, pseudos) =>
      compile<AnyNode, Element>(
        tokens,
        { xmlMode, adapter, pseudos, cacheResults: false },
        isRelative ? context : undefined,
      ),
    );
  } catch {
    // Either positional (`:first`, `:eq(2)`) or invalid. cheerio knows which.
    return null;
  }
  return (scope, limit, tree) => {
    context[0] = scope;
    const found = searchTree(tree, scope, compiled.matches, limit);
    compiled.forget();
    context[0] = STAND_IN_SCOPE;
    return found;
  };
}

function cheerioSearch(selector: string, xmlMode: boolean): Search {
  const startsAtScope = STARTS_AT_SCOPE.test(selector);
  return (scope, limit) => {
    const home = fragmentOf(scope);
    const isOutsideTemplates = (element: Element) => fragmentOf(element) === home;
    const roots = startsAtScope ? [scope] : scope.children.filter(isTag);
    const options = { xmlMode, context: [scope], rootFunc: isOutsideTemplates };
    return selectLikeCheerio(selector, roots, options).filter(isOutsideTemplates).slice(0, limit);
  };
}

/** The document, or the template's content, that a node belongs to. */
function fragmentOf(node: ParentNode): ParentNode {
  return isTag(node) && node.parent ? fragmentOf(node.parent) : node;
}

function hintFor(selector: string): string {
  if (/::(?:text|attr)/.test(selector)) return " Use text(selector) or attr(selector, name) instead.";
  if (/^\s*[.(]*\//.test(selector)) return " For an XPath expression, use xpath().";
  return "";
}
