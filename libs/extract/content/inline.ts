import type { Paragraph, PhrasingContent } from "mdast";

export interface Style {
  href?: string | undefined;
  isStrong?: boolean;
  isEmphasised?: boolean;
  isCode?: boolean;
  /** What strikes it out. Two old prices side by side are not one. */
  struckBy?: object;
  /** Shown in Markdown, but no part of the plain text. */
  isDisplay?: boolean;
}

/** A piece of a line: text, a formula in TeX, or an image with its description as the text. */
export interface Span {
  text: string;
  style: Style;
  imageUrl?: string;
  formula?: "inline" | "block";
}

/** The serialiser passes all that an emphasis holds as the arguments of one call. */
const MAX_EMPHASISED_SPANS = 10_000;
/** The serialiser scans a code span once for each backtick of its fence, so code that may need more is written as text. */
const LONG_FENCE = "`".repeat(16);

/** Struck text is marked here too, or it would be read as true. */
export function lineText(spans: Span[]): string {
  const textOf = ({ text, style, imageUrl }: Span) => (imageUrl || style.isDisplay ? " " : text);
  const marked = withStruck(spans, (group) => [
    { type: "text", value: group.map(textOf).join("").replace(/\s+/g, " ") },
  ]);
  const written = (node: PhrasingContent): string =>
    node.type === "delete" ? `~~${node.children.map(written).join("")}~~` : "value" in node ? node.value : "";
  return marked.map(written).join("").replace(/\s+/g, " ").trim();
}

export function lineNodes(spans: Span[]): PhrasingContent[] {
  return trimmed(withStruck(collapseSpace(spans), linked));
}

/** A space sets struck text apart from what it touches, as an old price from the new, except within a word. */
function withStruck(spans: Span[], write: (spans: Span[]) => PhrasingContent[]): PhrasingContent[] {
  const runs = groups(spans, ({ style }) => style.struckBy).map(([struckBy, group]) => ({
    struckBy,
    nodes: write(group),
  }));
  return runs.flatMap(({ struckBy, nodes }, index) => {
    if (!struckBy) return nodes;
    const gap = (end: 0 | -1): PhrasingContent[] => {
      const neighbour = runs[end === 0 ? index - 1 : index + 1];
      const outside = edgeOf(neighbour?.nodes ?? [], end === 0 ? -1 : 0);
      const inside = edgeOf(nodes, end);
      const mayTouch = /[.,;:!?()]/.test(outside) || /^\p{L}+$/u.test(outside + inside);
      const isApart = inside === " " || outside === " " || (neighbour?.struckBy ? end === 0 : mayTouch);
      return isApart ? [] : [{ type: "text", value: " " }];
    };
    return [...gap(0), ...around(nodes, (children) => ({ type: "delete", children })), ...gap(-1)];
  });
}

function linked(spans: Span[]): PhrasingContent[] {
  return groups(spans, ({ style }) => style.href).flatMap(([href, group]) =>
    href
      ? around(emphasised(group), (children) => ({ type: "link", url: destination(href), children }))
      : emphasised(group),
  );
}

export function paragraphOf(lines: PhrasingContent[][]): Paragraph {
  return { type: "paragraph", children: lines.flatMap((line, index) => (index ? [{ type: "break" }, ...line] : line)) };
}

function collapseSpace(spans: Span[]): Span[] {
  let followsSpace = true;
  return spans.flatMap((span) => {
    const collapsed = span.text.replace(/\s+/g, " ");
    const text = followsSpace ? collapsed.trimStart() : collapsed;
    if (!text && !span.imageUrl) return [];
    followsSpace = !span.imageUrl && text.endsWith(" ");
    return { ...span, text };
  });
}

/** Keeps emphasis only where plain asterisks can mark it. Elsewhere the letters beside it would become entities. */
function emphasised(spans: Span[]): PhrasingContent[] {
  const marksOf = ({ style }: Span) => (style.isCode ? 0 : (style.isStrong ? 2 : 0) + (style.isEmphasised ? 1 : 0));
  const runs = groups(spans, marksOf).map(([marks, group]) => ({ marks, nodes: unemphasised(group) }));
  let before = " ";
  return runs.flatMap(({ marks, nodes }, index) => {
    const after = edgeOf(runs[index + 1]?.nodes ?? [], 0);
    const fits = marks > 0 && canBorder(before, edgeOf(nodes, 0)) && canBorder(after, edgeOf(nodes, -1));
    let marked = nodes;
    if (fits && nodes.length <= MAX_EMPHASISED_SPANS) {
      if (marks >= 2) marked = around(marked, (children) => ({ type: "strong", children }));
      if (marks !== 2) marked = around(marked, (children) => ({ type: "emphasis", children }));
    }
    before = edgeOf(marked, -1);
    return marked;
  });
}

/** The first or last character that nodes are written with. A backtick stands for any mark but an asterisk. */
function edgeOf(nodes: PhrasingContent[], end: 0 | -1): string {
  const node = nodes.at(end);
  if (!node || node.type === "text") return node?.value.at(end) ?? " ";
  return "children" in node ? "*" : "`";
}

function canBorder(outside: string, inside: string): boolean {
  if (inside === " " || outside === " ") return true;
  return outside !== "*" && (/[\p{P}\p{S}]/u.test(outside) || /[\p{L}\p{N}]/u.test(inside));
}

function unemphasised(spans: Span[]): PhrasingContent[] {
  const kindOf = ({ imageUrl, formula, style }: Span) =>
    imageUrl ? "image" : formula ? "formula" : style.isCode ? "code" : "text";
  return groups(spans, kindOf).flatMap(([kind, group]): PhrasingContent[] => {
    if (kind === "image") {
      return group.map(({ text, imageUrl = "" }) => ({ type: "image", alt: text.trim(), url: destination(imageUrl) }));
    }
    if (kind === "formula") {
      const value = group.map((span) => span.text).join(" ");
      return [{ type: "formula", value, isBlock: group[0]?.formula === "block" }];
    }
    const value = group.map((span) => span.text).join("");
    const nodes: PhrasingContent[] = [{ type: "text", value }];
    const isCode = kind === "code" && !value.includes(LONG_FENCE);
    return isCode ? around(nodes, () => ({ type: "inlineCode", value: value.trim() })) : nodes;
  });
}

/** Percent-encoding is read alike by every dialect, and in a table's cell. */
function destination(url: string): string {
  return url
    .replace(/[\s<>\\|`]/g, encodeURIComponent)
    .replaceAll("(", "%28")
    .replaceAll(")", "%29");
}

/** Wraps nodes, and leaves the spaces at their ends outside. */
function around(nodes: PhrasingContent[], wrap: (inner: PhrasingContent[]) => PhrasingContent): PhrasingContent[] {
  const inner = trimmed(nodes);
  const space = (end: 0 | -1): PhrasingContent[] => (edgeOf(nodes, end) === " " ? [{ type: "text", value: " " }] : []);
  return inner.length > 0 ? [...space(0), wrap(inner), ...space(-1)] : nodes;
}

/** Also joins texts that touch, as the serialiser would miss a mark that is split between two. */
function trimmed(nodes: PhrasingContent[]): PhrasingContent[] {
  return groups(nodes, ({ type }) => type).flatMap(([type, group], index, all) => {
    if (type !== "text") return group;
    let value = group.map((node) => (node.type === "text" ? node.value : "")).join("");
    if (index === 0) value = value.trimStart();
    if (index === all.length - 1) value = value.trimEnd();
    return value ? { type, value } : [];
  });
}

/** Neighbours that have the same key. */
function groups<Item, Key>(items: Item[], keyOf: (item: Item) => Key): [Key, Item[]][] {
  const found: [Key, Item[]][] = [];
  for (const item of items) {
    const key = keyOf(item);
    const last = found.at(-1);
    if (last && last[0] === key) last[1].push(item);
    else found.push([key, [item]]);
  }
  return found;
}
