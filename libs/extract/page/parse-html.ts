import { Markup } from "./markup.ts";
import { ByteTokenizer } from "./tokenizer.ts";
import { type Tree, toTree } from "./tree.ts";
import { TreeBuilder } from "./tree-builder.ts";

/** Builds the tree that a browser builds. Bytes are UTF-8 with no BOM, and the tree goes on reading from them. */
export function parseHtml(source: string | Buffer): Tree {
  const markup = new Markup(typeof source === "string" ? Buffer.from(source) : source);
  const builder = new TreeBuilder(markup);
  new ByteTokenizer(markup, builder).run();
  const metaMarkup = () => builder.metaTags.map(([start, end]) => markup.bytes.toString("latin1", start, end)).join("");
  return { metaMarkup, ...toTree(builder.document, false) };
}
