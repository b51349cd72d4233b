import { parse, type Selector, SelectorType } from "css-what";
import { type Element, isTag, type ParentNode } from "domhandler";
import nthCheck from "nth-check";

type Test = (element: Element) => boolean;
type Pseudos = Record<string, Test>;
type Compile = (selectors: Selector[][], pseudos: Pseudos) => Test;

/** The elements that pass, out of all the children of one parent. */
type Pick = (siblings: Element[]) => Element[];

const NTH = /^nth-(?<last>last-)?(?:child|(?<type>of-type))$/;

/**
 * Compiles a selector so that `:nth-child` and `~` cost one walk of each list of siblings, where css-select would
 * walk it for every element. The tree may change between searches, so `forget` must be called after each.
 */
export function compileLinear(selector: string, compile: Compile): { matches: Test; forget: () => void } {
  const pseudos: Pseudos = {};
  const memories: Map<ParentNode | null, Set<Element>>[] = [];

  const remembered = (pick: Pick): Selector => {
    const memory = new Map<ParentNode | null, Set<Element>>();
    const name = `sibling-${memories.push(memory)}`;
    pseudos[name] = (element) => {
      const { parent } = element;
      const picked = memory.get(parent) ?? new Set(pick(parent?.children.filter(isTag) ?? [element]));
      memory.set(parent, picked);
      return picked.has(element);
    };
    return { type: SelectorType.Pseudo, name, data: null };
  };

  const rewriteToken = (token: Selector): Selector => {
    if (token.type !== SelectorType.Pseudo) return token;
    if (Array.isArray(token.data)) return { ...token, data: token.data.map((inner) => inner.map(rewriteToken)) };
    const kind = NTH.exec(token.name)?.groups;
    return kind && token.data ? remembered(nth(token.data, !!kind.last, !!kind.type)) : token;
  };

  const rewrite = (tokens: Selector[]): Selector[] => {
    const at = tokens.findLastIndex(({ type }) => type === SelectorType.Sibling);
    if (at < 1) return tokens.map(rewriteToken);
    const isEarlier = compile([rewrite(tokens.slice(0, at))], pseudos);
    const follows = remembered((siblings) => siblings.slice(siblings.findIndex(isEarlier) + 1 || siblings.length));
    return [follows, ...tokens.slice(at + 1).map(rewriteToken)];
  };

  const forget = () => {
    for (const memory of memories) memory.clear();
  };
  return { matches: compile(parse(selector).map(rewrite), pseudos), forget };
}

function nth(rule: string, isFromEnd: boolean, isByType: boolean): Pick {
  const fits = nthCheck(rule);
  return (siblings) => {
    const seen = new Map<string, number>();
    return (isFromEnd ? siblings.toReversed() : siblings).filter(({ name }) => {
      const key = isByType ? name : "";
      const index = seen.get(key) ?? 0;
      seen.set(key, index + 1);
      return fits(index);
    });
  };
}
