import fc from "fast-check";
import { parse } from "parse5";
import { adapter } from "parse5-htmlparser2-tree-adapter";
import { describe, expect, test } from "vitest";
import { attributeOf } from "./lazy-nodes.ts";
import { parseHtml } from "./parse-html.ts";
import { rawTextOf } from "./text.ts";
import { findElements } from "./tree.ts";

const words = (list) => fc.constantFrom(...list.split(" "));
const joined = (part, maxLength) => fc.array(part, { maxLength, size: "max" }).map((parts) => parts.join(""));

const name = words(
  "html head body title p div DIV a b i nobr font li dd h1 pre listing textarea script style xmp iframe noscript " +
    "table caption colgroup col tbody tr td select option template frameset frame noframes form input button br " +
    "image svg foreignObject desc math mi annotation-xml x-y é plaintext",
);
const scrap = fc.oneof(
  fc.constantFrom(" ", "\n", "\r\n", "\r", "\t", "\f", " x y ", "\nx"),
  words("x é 😀 \0 \ufeff < > / = ' \" & &amp; &amp &ampx &notit; &#10; &#13; &#32; &#0; &#x1F600; - -- ! ]]> </ <?"),
  words("<!-- --> --!> <!--> <!---> <!--x--> <![CDATA[ <!DOCTYPE> <!doctype\thtml> <script </script"),
  words(
    "<script> </script> </SCRIPT\n <!--<script> --!--> <!- <! </> </1 </title/ </style> <svg><![CDATA[ <!doctype\tx\tPUBLIC\t'",
  ),
);
const attribute = fc
  .tuple(
    fc.constantFrom(" ", " ", "\n", "", "/"),
    words('id ID class type encoding color viewbox xlink:href xmlns __proto__ constructor a"b é'),
    fc.constantFrom("=", "=", " = ", ""),
    fc.constantFrom('"', '"', "'", ""),
    fc.oneof(words("x hidden text/html"), joined(scrap, 3)),
  )
  .map(([gap, key, equals, mark, value]) => gap + key + equals + mark + value + mark);
const tag = fc
  .tuple(words("< < </"), name, joined(attribute, 2), fc.constantFrom(">", ">", ">", "/>", " >"))
  .map((parts) => parts.join(""));
const plainTag = fc.tuple(words("< < </"), name).map(([open, tagName]) => `${open}${tagName}>`);

function shapeOf(node) {
  const children = node.children?.map((child, index, all) => {
    const isLinked =
      child.parent === node && child.prev === (all[index - 1] ?? null) && child.next === (all[index + 1] ?? null);
    return [isLinked, shapeOf(child)];
  });
  const alone = node.children && node.name && ["id", "é", "é", "__proto__"].map((key) => attributeOf(node, key));
  const attributes = node.attribs && node.attributes.map((one) => [one.name, one.value, one.namespace, one.prefix]);
  return [node.type, node.name, node.namespace, node.data, node["x-mode"], alone, attributes, children];
}

const UTF8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** In SVG, parse5 gives one U+FFFD for a run of NULs, where browsers give one for each. */
const spelt = (root, hasNul) => JSON.stringify(shapeOf(root)).replace(/\ufffd+/g, (run) => (hasNul ? run[0] : run));

function expectSameTree(html) {
  const text = typeof html === "string" ? html : UTF8.decode(html);
  const hasNul = text.includes("\0");
  expect(spelt(parseHtml(html).root, hasNul)).toBe(spelt(parse(text, { treeAdapter: adapter }), hasNul));
}

describe("gives the tree of plain parse5", () => {
  const piece = fc.oneof(tag, plainTag, plainTag, scrap, scrap);
  const soup = joined(piece, 30);

  test("for any tag soup", () => fc.assert(fc.property(soup, expectSameTree), { seed: 1, numRuns: 2500 }));

  test("for soup in a body, where text stays undecoded and elements nest", () => {
    const nested = fc.letrec((tie) => ({
      node: fc.oneof(
        { maxDepth: 4 },
        piece,
        fc
          .tuple(name, joined(attribute, 1), joined(tie("node"), 3))
          .map(([one, rest, inner]) => `<${one}${rest}>${inner}</${one}>`),
      ),
    })).node;
    const start = words("<body> <body><table><td> <body><svg> <body><b><p> <body><template>");
    const page = fc.tuple(start, joined(nested, 8)).map((parts) => parts.join("").replaceAll("\0", ""));
    fc.assert(fc.property(page, expectSameTree), { seed: 1, numRuns: 1500 });
  });

  test("for bytes that are cut anywhere, and are not all UTF-8", () => {
    const spoilt = fc.tuple(
      soup,
      fc.array(fc.tuple(fc.nat(), fc.constantFrom(0x80, 0xc3, 0xe2, 0xed, 0xf0, 0xff))),
      fc.nat(),
    );
    const property = fc.property(spoilt, ([html, faults, cut]) => {
      const bytes = Buffer.from(`<body>${html}`);
      for (const [at, byte] of faults) bytes[at % bytes.length] = byte;
      expectSameTree(bytes.subarray(0, 1 + (cut % bytes.length)));
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  test.each([
    ["NUL", '<p a="\0">x\0y<script>\0</script><!--\0-->'],
    ["many attributes", `<p ${Array.from({ length: 100 }, (_, index) => `a${index % 70}=${index}`).join(" ")}>`],
    ["a page longer than parse5's buffer", "<p title='a&amp;b'>😀 &lt; x<!--c--><a é>".repeat(3000)],
    ["nesting at the limit", `${"<div>".repeat(510)}x`],
  ])("for %s", (_, html) => expectSameTree(html));
});

const depthOf = (node) => (node.children ?? []).reduce((most, child) => Math.max(most, 1 + depthOf(child)), 0);
const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join("");

describe("a hostile page", () => {
  test("is flattened past 512 levels, and what follows keeps its place", () => {
    const { root: tree } = parseHtml(
      `${numbered(20_000, (index) => `<div>${index} `)}${"</div>".repeat(20_000)}<p>after`,
    );
    const divs = findElements(tree, (element) => element.name === "div");
    expect(divs[509].children.length).toBe(1 + 20_000 - 510);
    expect(rawTextOf(tree)).toBe(`${numbered(20_000, (index) => `${index} `)}after`);
    expect(findElements(tree, (element) => element.name === "p")[0].parent.name).toBe("body");
  });

  test.each([
    ["templates", "<template>".repeat(20_000)],
    ["tables", "<table><td>".repeat(10_000)],
    ["foreign elements", `<svg>${"<g>".repeat(20_000)}`],
    ["misnested formatting", `<b>${"<div>".repeat(8000)}${"</b>".repeat(1000)}`],
  ])("of nested %s gives a shallow tree", (_, html) => {
    expect(depthOf(parseHtml(html).root)).toBeLessThan(1030);
  });

  test("cannot multiply unclosed formatting tags, and loses no text", () => {
    const html = `<p>${numbered(3000, (index) => `<b id=${index}>`)}${"<p>x".repeat(3000)}`;
    const { root: tree } = parseHtml(html);
    expect(findElements(tree, () => true).length).toBeLessThan(html.length);
    expect(rawTextOf(tree)).toBe("x".repeat(3000));
  });

  test("of scripts that each open a comment is searched once", () => {
    const { elements } = parseHtml("<script><!--</script>".repeat(100_000));
    expect(elements.filter((element) => element.children[0]?.data === "<!--").length).toBe(100_000);
  });

  test("keeps a huge number of attributes", () => {
    const [element] = findElements(
      parseHtml(`<p ${numbered(50_000, (index) => `a${index} `)}>`).root,
      (e) => e.name === "p",
    );
    expect(numbered(50_000, (index) => attributeOf(element, `a${index}`) ?? "lost")).toBe("");
    expect(Object.keys(element.attribs).length).toBe(50_000);
  });
});
