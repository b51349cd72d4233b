import type { Delete, Literal, RootContent } from "mdast";
import { gfmTableToMarkdown } from "mdast-util-gfm-table";
import { defaultHandlers, type Handle, type Options, toMarkdown, type Unsafe } from "mdast-util-to-markdown";

interface Formula extends Literal {
  type: "formula";
  isBlock: boolean;
}

declare module "mdast" {
  interface PhrasingContentMap {
    formula: Formula;
  }
  interface RootContentMap {
    formula: Formula;
  }
}

/** TeX is not escaped. Spaces, which it ignores, keep a reader that knows no maths from finding a tag or a link in it. */
const formula: Handle = ({ value, isBlock }: Formula, _parent, state) => {
  const tex = value
    .replace(/<(?! )|\](?=[(:[])/g, "$& ")
    .replaceAll("`", "‘")
    .replace(/\\$/, "\\ ");
  const fence = isBlock ? "$$" : "$";
  return fence + (state.stack.includes("tableCell") ? tex.replaceAll("|", "\\|") : tex) + fence;
};

const struck: Handle = (node: Delete, _parent, state, info) =>
  `~~${state.containerPhrasing(node, { ...info, before: "~", after: "~" })}~~`;

/** Most text can be no mark wherever it stands, and the library would try dozens of patterns on it. */
const PLAIN_TEXT = /^(?![>+=:-]|\d+[.)])[^\\`*_[\]~&<|#!]*$/;

/** Not every dialect knows `\<`, and in those that do not, it would open a tag. */
function withoutTags(handle: Handle, peek: Handle): Handle {
  const escaped: Handle = (...given) =>
    handle(...given).replace(/\\.|<(?! )/g, (found) => (found.endsWith("<") ? "&lt;" : found));
  return Object.assign(escaped, { peek });
}

/** Records hold this Markdown, so a change of spelling makes every one of them show as changed. */
const OPTIONS: Options = {
  bullet: "-",
  resourceLink: true,
  // With every cell said to be as wide as `---`, none is padded to its column's width.
  extensions: [gfmTableToMarkdown({ tableCellPadding: true, stringLength: () => 3 })],
  unsafe: [
    ...Array.from(
      "\\]~",
      (character): Unsafe => ({ character, inConstruct: "phrasing", notInConstruct: "destinationRaw" }),
    ),
    ...Array.from("+-|:", (character) => ({ character, atBreak: true })),
  ],
  handlers: {
    root(node, parent, state, info) {
      // The library would escape the ampersands of `R&D` and of every query, and try rules for autolinks on each text.
      state.unsafe = state.unsafe.filter(
        ({ character, inConstruct }) => character !== "&" && inConstruct !== "autolink",
      );
      state.unsafe.push({ character: "&", after: String.raw`#?\w{1,32};` });
      return defaultHandlers.root(node, parent, state, info);
    },
    text: withoutTags(
      (node, ...rest) => (PLAIN_TEXT.test(node.value) ? node.value : defaultHandlers.text(node, ...rest)),
      ({ value }) => value,
    ),
    image: withoutTags(defaultHandlers.image, () => "!"),
    formula: Object.assign(formula, { peek: () => "$" }),
    delete: Object.assign(struck, { peek: () => "~" }),
    break: () => "  \n",
    // With no parent, a list keeps its marker when it follows another.
    list: (node, _parent, state, info) => defaultHandlers.list(node, undefined, state, info),
    listItem(node, parent, state, info) {
      // The library numbers an item by searching its list, which takes quadratic time.
      const start = parent?.type === "list" ? (parent.start ?? 1) + (state.indexStack.at(-1) ?? 0) : 1;
      return defaultHandlers.listItem(node, { ...parent, type: "list", start, children: [node] }, state, info);
    },
  },
};

/** CommonMark with GitHub's tables, struck text and maths, in which text stays text. */
export function markdownOf(blocks: RootContent[]): string {
  return toMarkdown({ type: "root", children: blocks }, OPTIONS).replace(/\n$/, "");
}
