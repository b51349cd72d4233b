import { Parser } from "htmlparser2";
import { NotAListing } from "./entry.ts";

export interface XmlElement {
  /** In lower case. Only an extension's element keeps its prefix, as `image:loc` does. */
  name: string;
  attributes: Record<string, string>;
  parent: XmlElement | undefined;
  /** What its relative URLs resolve against. */
  base: string;
  /** An entry's own text, or all the text within a field. Empty where it is not certain to be whole. */
  text: string;
  /** An entry's children. */
  fields: XmlElement[];
}

/** What one kind of document takes from the stream. */
export interface XmlFormat {
  isEntry(element: XmlElement): boolean;
  onEntry(entry: XmlElement): void;
}

interface OpenElement extends XmlElement {
  parent: OpenElement | undefined;
  depth: number;
  isEntry: boolean;
  /** The entry or field that takes the text within this element. */
  collector: XmlElement | undefined;
}

const MAX_DEPTH = 512;
/** Room for a whole sitemap written as one entry. */
const MAX_FIELDS = 200_000;
/** A base or a namespace is looked at again for each element below it. */
const MAX_INHERITED_CHARACTERS = 2048;

const CORE_NAMESPACE = /\/(?:schemas\/sitemap\/[\d.]+\/?|2005\/Atom|atom\/ns#|rss\/1\.0\/|rdf\/simple\/0\.9\/)$/;
const HTML_ELEMENT = /^(?:html|head|body|title|meta|script|h1|h2|p|div|pre|center|b|br)$/;

/**
 * Streams the entries of an XML document to the format that `formatOf` picks for its root, and holds only the open
 * elements. It reads on past faults. Entities that a DTD declares are never expanded, so none can reach a file or fill
 * the memory.
 */
export class XmlReader<Format extends XmlFormat> {
  private readonly parser = new Parser(
    {
      onprocessinginstruction: (_name, declaration) => this.declare(declaration),
      onopentag: (tag, attributes) => this.open(tag, attributes),
      ontext: (text) => this.append(text),
      // The parser also calls the end of `<empty/>` implied.
      onclosetag: (_tag, implied) => this.close(!implied || this.parser.endIndex === this.lastOpenedAt),
    },
    { xmlMode: true, lowerCaseTags: true, lowerCaseAttributeNames: true },
  );
  private readonly declaredEntities = new Set<string>();
  private current: OpenElement | undefined;
  private lastOpenedAt = -1;
  private format: Format | undefined;
  private rootPrefix = "";
  private foreignRoot: string | undefined;
  private damage: string | undefined;

  constructor(
    private readonly url: string,
    private readonly formatOf: (rootName: string) => Format | undefined,
  ) {}

  /** `damage` is the first fault that may have cost an entry. */
  read(source: string): { format: Format; damage: string | undefined } {
    // Not `end`, which would close what is open as if the document were whole.
    this.parser.write(source);
    if (!this.format) {
      const name = this.foreignRoot?.slice(0, 40);
      if (!name) throw new NotAListing("markup with no element");
      throw new NotAListing(HTML_ELEMENT.test(name) ? "an HTML page" : `XML with the root <${name}>`);
    }
    if (this.foreignRoot || !/^\s*</.test(source)) this.damage ??= "Other output comes before the XML.";
    if (this.current) {
      this.damage ??= "The XML is cut short.";
      const cutInEndTag = /^<\/[^>]*$/.test(source.slice(source.lastIndexOf("<")));
      this.close(cutInEndTag);
      while (this.current) this.close(false);
    }
    return { format: this.format, damage: this.damage };
  }

  private declare(declaration: string): void {
    const entity = /!ENTITY\s+([^\s%]+)/.exec(declaration)?.[1];
    if (entity) this.declaredEntities.add(`&${entity};`);
  }

  private open(tag: string, attributes: Record<string, string>): void {
    const parent = this.current;
    const colon = tag.indexOf(":");
    const prefix = tag.slice(0, Math.max(colon, 0));
    const localName = tag.slice(colon + 1);
    // A script's warnings may come first, and leave a `<br>` open.
    if (!this.format && (!parent || parent.name === "br")) {
      this.format = this.formatOf(localName);
      if (this.format) this.rootPrefix = prefix;
      else this.foreignRoot ??= tag;
    }

    const element: OpenElement = {
      name: tag,
      attributes,
      parent,
      base: resolveBase(attributes["xml:base"], parent?.base ?? this.url),
      text: "",
      fields: [],
      depth: (parent?.depth ?? 0) + 1,
      isEntry: false,
      collector: parent?.collector,
    };
    if (prefix && (prefix === this.rootPrefix || CORE_NAMESPACE.test(namespaceOf(prefix, element)))) {
      element.name = localName;
    }
    element.isEntry = this.format?.isEntry(element) ?? false;
    if (element.isEntry || parent?.isEntry) element.collector = element;
    if (!element.isEntry && parent?.isEntry) parent.fields.push(element);
    this.current = element;
    this.lastOpenedAt = this.parser.endIndex;

    if (element.depth > MAX_DEPTH) this.stop(`The XML is nested more than ${MAX_DEPTH} levels deep.`);
    if (parent && parent.fields.length > MAX_FIELDS) this.stop(`An entry has more than ${MAX_FIELDS} fields.`);
  }

  private stop(damage: string): void {
    this.damage ??= damage;
    this.parser.pause();
  }

  private append(text: string): void {
    if (this.current?.collector) this.current.collector.text += text;
  }

  private close(whole: boolean): void {
    const element = this.current;
    if (!element) return;
    if (!whole) {
      this.damage ??= `The XML leaves a <${element.name.slice(0, 40)}> unclosed.`;
      element.text = "";
    }
    if (this.declaredEntities.size > 0 && element.collector === element && this.usesDeclaredEntity(element)) {
      this.damage ??= "The XML uses entities of its own, which are not expanded.";
      element.text = "";
      element.attributes = {};
    }
    if (element.isEntry) this.format?.onEntry(element);
    this.current = element.parent;
  }

  private usesDeclaredEntity({ text, attributes }: XmlElement): boolean {
    const references = `${text} ${attributes.href ?? ""}`.match(/&[^\s&;]+;/g) ?? [];
    return references.some((reference) => this.declaredEntities.has(reference));
  }
}

function resolveBase(own: string | undefined, inherited: string): string {
  if (own === undefined) return inherited;
  const base = URL.parse(own, inherited)?.href ?? inherited;
  return base.length > MAX_INHERITED_CHARACTERS ? "about:blank" : base;
}

function namespaceOf(prefix: string, element: XmlElement): string {
  const declaration = `xmlns:${prefix}`;
  for (let scope: XmlElement | undefined = element; scope; scope = scope.parent) {
    const namespace = scope.attributes[declaration];
    if (namespace !== undefined) return namespace.slice(0, MAX_INHERITED_CHARACTERS);
  }
  return "";
}
