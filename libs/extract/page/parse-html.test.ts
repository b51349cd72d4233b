import fc from "fast-check";
import { parse } from "parse5";
import { adapter } from "parse5-htmlparser2-tree-adapter";
import { describe, expect, test } from "vitest";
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
  words("x é 😀 \ud83d < > / = ' \" & &amp; &amp &ampx &notit; &#10; &#13; &#32; &#0; &#x1F600; - -- ! ]]> </ <?"),
  words("<!-- --> --!> <!--> <!---> <!--x--> <![CDATA[ <!DOCTYPE> <!doctype\thtml> <script </script"),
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
  const attributes = node.attribs && node.attributes.map((one) => [one.name, one.value, one.namespace, one.prefix]);
  return [node.type, node.name, node.namespace, node.data, node["x-mode"], attributes, children];
}

function expectSameTree(html) {
  expect(JSON.stringify(shapeOf(parseHtml(html).root))).toBe(
    JSON.stringify(shapeOf(parse(html, { treeAdapter: adapter }))),
  );
}

describe("gives the tree of plain parse5", () => {
  test("for any tag soup", () => {
    const soup = joined(fc.oneof(tag, plainTag, plainTag, scrap, scrap), 30);
    fc.assert(fc.property(soup, expectSameTree), { seed: 1, numRuns: 4000 });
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

  test("keeps a huge number of attributes", () => {
    const [element] = findElements(
      parseHtml(`<p ${numbered(50_000, (index) => `a${index} `)}>`).root,
      (e) => e.name === "p",
    );
    expect(Object.keys(element.attribs).length).toBe(50_000);
  });
});
