/** A place in a document's Markdown that a URL can point at. */
export interface Anchor {
  /** Where it begins in the Markdown, in UTF-16 units. */
  offset: number;
  /** What follows the `#` of that URL, such as `page=3`. Empty where no part of the document can be pointed at. */
  fragment: string;
}

/** Gives the URL of each place in a document, for places asked for in order. `anchors` may be a record's own field. */
export function linker(url: string, anchors: unknown): (offset: number) => string {
  const known: Partial<Anchor>[] = Array.isArray(anchors) ? anchors : [];
  let next = 0;
  return (offset) => {
    while ((known[next]?.offset ?? Infinity) <= offset) next++;
    const fragment = known[next - 1]?.fragment;
    // A fragment that the URL already has is a route, without which it is another page.
    return typeof fragment === "string" && fragment && !url.includes("#")
      ? (URL.parse(`#${fragment}`, url)?.href ?? url)
      : url;
  };
}
