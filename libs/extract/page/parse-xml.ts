import { DomHandler } from "domhandler";
import { decodeHTMLStrict } from "entities/decode";
import { CreelError } from "../../util/errors.ts";
import { lazyPackage } from "../../util/lazy-package.ts";
import { emptyAttributes, type Tree, toTree } from "./tree.ts";

const htmlparser2 = lazyPackage<typeof import("htmlparser2")>("htmlparser2");

/** The parser's work for each tag grows with the depth. */
const MAX_OPEN_ELEMENTS = 5000;

/** Builds the tree of an XML document, well-formed or not. Entities that it declares itself are not expanded. */
export function parseXml(source: string): Tree {
  const builder = new XmlTreeBuilder();
  new (htmlparser2().Parser)(builder, { xmlMode: true, decodeEntities: false }).end(source.replace(/\r\n?/g, "\n"));
  return toTree(builder.root, true);
}

/** Reads CDATA as ordinary text, and knows HTML's entities, which XHTML and many feeds use. */
class XmlTreeBuilder extends DomHandler {
  #inCdata = false;

  constructor() {
    super(null, { xmlMode: true });
  }

  override onopentag(name: string, written: Record<string, string>): void {
    if (this.tagStack.length > MAX_OPEN_ELEMENTS) {
      throw new CreelError(`The XML nests more than ${MAX_OPEN_ELEMENTS} elements. Read it as text, from page.body.`);
    }
    const attributes = emptyAttributes();
    for (const [key, value] of Object.entries(written)) attributes[key] = decodeHTMLStrict(value);
    super.onopentag(name, attributes);
  }

  override ontext(text: string): void {
    super.ontext(this.#inCdata ? text : decodeHTMLStrict(text));
  }

  override oncdatastart(): void {
    this.#inCdata = true;
  }

  override oncdataend(): void {
    this.#inCdata = false;
  }
}
