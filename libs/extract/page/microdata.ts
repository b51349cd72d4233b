import { type Element, isTag } from "domhandler";
import { CreelError } from "../../util/errors.ts";
import type { PageDocument } from "./document.ts";
import { textOf } from "./text.ts";
import { findElements } from "./tree.ts";

/** An item, in the JSON form of the HTML standard. */
export interface MicrodataItem {
  /** The URLs in its `itemtype`. */
  type?: string[];
  /** Its `itemid`, as an absolute URL. */
  id?: string;
  /** Each property's values, in document order. */
  properties: Record<string, (string | MicrodataItem)[]>;
}

const URL_ATTRIBUTES = new Map([
  ...["a", "area", "link"].map((name) => [name, "href"] as const),
  ...["audio", "embed", "iframe", "img", "source", "track", "video"].map((name) => [name, "src"] as const),
  ["object", "data"],
]);
const VALUE_ATTRIBUTES = new Map([
  ["data", "value"],
  ["meter", "value"],
  ["time", "datetime"],
]);

// Items can share and nest one another through itemref, so a small page can describe endless data.
const MAX_STEPS = 2_000_000;
const MAX_NESTED_ITEMS = 512;

/** A page's top-level items, by the HTML standard's algorithm. */
export function readMicrodata(document: PageDocument): MicrodataItem[] {
  return new MicrodataReader(document).read();
}

class MicrodataReader {
  readonly #document: PageDocument;
  readonly #elements: Element[];
  readonly #positions: Map<Element, number>;
  readonly #byId: Map<string | undefined, Element>;
  readonly #values = new Map<Element, string>();
  readonly #openItems = new Set<Element>();
  #steps = 0;

  constructor(document: PageDocument) {
    this.#document = document;
    this.#elements = findElements(document.root, ({ attribs }) =>
      ["itemscope", "itemprop", "id"].some((name) => name in attribs),
    );
    this.#positions = new Map(this.#elements.map((element, position) => [element, position]));
    this.#byId = new Map(this.#elements.toReversed().map((element) => [element.attribs.id, element]));
  }

  read(): MicrodataItem[] {
    const isTopLevel = ({ attribs }: Element) => "itemscope" in attribs && !("itemprop" in attribs);
    return this.#elements.filter(isTopLevel).map((element) => this.#itemOf(element));
  }

  #itemOf(element: Element): MicrodataItem {
    this.#openItems.add(element);
    const properties = new Map<string, (string | MicrodataItem)[]>();
    for (const property of this.#propertiesOf(element)) {
      const value = this.#valueOf(property);
      for (const name of this.#tokens(property.attribs.itemprop)) {
        const values = properties.get(name) ?? [];
        properties.set(name, values);
        values.push(value);
      }
    }
    this.#openItems.delete(element);

    const type = this.#tokens(element.attribs.itemtype);
    const id = element.attribs.itemid;
    return {
      ...(type.length > 0 && { type }),
      ...(id !== undefined && { id: this.#urlOf(id) }),
      properties: Object.fromEntries(properties),
    };
  }

  #propertiesOf(item: Element): Element[] {
    const referenced = this.#tokens(item.attribs.itemref).flatMap((id) => this.#byId.get(id) ?? []);
    // A set visits what is added to it while it is iterated, and each element once.
    const reached = new Set([...item.children.filter(isTag), ...referenced]);
    for (const element of reached) {
      if ("itemscope" in element.attribs) continue;
      for (const child of element.children) if (isTag(child)) reached.add(child);
    }
    reached.delete(item);
    this.#spend(reached.size);
    const positionOf = (element: Element) => this.#positions.get(element) ?? 0;
    return [...reached].filter(({ attribs }) => attribs.itemprop).sort((a, b) => positionOf(a) - positionOf(b));
  }

  #valueOf(property: Element): string | MicrodataItem {
    // "ERROR" is the standard's value for an item that contains itself.
    if ("itemscope" in property.attribs) return this.#openItems.has(property) ? "ERROR" : this.#itemOf(property);
    const value = this.#values.get(property) ?? this.#plainValueOf(property);
    this.#values.set(property, value);
    return value;
  }

  #plainValueOf(element: Element): string {
    const { name, attribs } = element;
    const urlAttribute = URL_ATTRIBUTES.get(name);
    const href = urlAttribute && attribs[urlAttribute];
    if (href !== undefined) return this.#urlOf(href);
    // The standard reads `content` on <meta> alone, but schema.org teaches it on any element, and shops follow that.
    const written = attribs[VALUE_ATTRIBUTES.get(name) ?? "content"] ?? attribs.content;
    return written ?? (urlAttribute ? "" : textOf(element, true));
  }

  /** An absolute URL stays as written, since it is often an identifier. */
  #urlOf(href: string): string {
    if (/^https?:\/\/\S+$/.test(href)) return href;
    return this.#document.urls.absolute(href) ?? href;
  }

  #tokens(list = ""): string[] {
    const tokens = list.match(/[^\t\n\f\r ]+/g) ?? [];
    this.#spend(tokens.length);
    return [...new Set(tokens)];
  }

  #spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MAX_STEPS || this.#openItems.size > MAX_NESTED_ITEMS) {
      throw new CreelError(
        `The page's microdata expands to more than ${MAX_STEPS} parts or ${MAX_NESTED_ITEMS} levels. ` +
          "Read what you need with selectors.",
      );
    }
  }
}
