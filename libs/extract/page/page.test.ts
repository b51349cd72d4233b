import { describe, expect, test } from "vitest";
import { Page } from "./page.ts";

function pageOf(body, type = "text/html", headers = {}, url = "http://shop.test/a/b.html") {
  const response = { url, status: 200, fetchedAt: new Date(0), bytes: Buffer.from(body) };
  return new Page({ ...response, headers: { "content-type": type, ...headers } });
}

const LIST = `<h1> Kettles&nbsp;<i>and</i>\n pots </h1>
  <ul><li data-sku=A><a href=one>One</a> <b>$5</b><li data-sku=B><a href=/two#x>Two</a></ul>`;

describe("text, attributes and elements", () => {
  test("come from the first match, or are null", () => {
    const page = pageOf(LIST);
    expect([page.text("h1"), page.attr("li", "DATA-SKU"), page.number("b")]).toEqual(["Kettles and pots", "A", 5]);
    expect([page.text("h2"), page.attr("h2", "id"), page.number("h2")]).toEqual([null, null, null]);
    expect([page.attr("li", "constructor"), page.number("h1")]).toEqual([null, null]);
    expect([page.texts("a"), page.text("li:contains(Two) a"), page.text("a:last")]).toEqual([
      ["One", "Two"],
      "Two",
      "Two",
    ]);
    expect(() => page.attr("href")).toThrow("needs a selector and an attribute's name");
  });

  test("an element's helpers look inside it, or at itself", () => {
    const [one, two] = pageOf(LIST).all("li");
    expect([one.text(), one.attr("data-sku"), one.attr("a", "href"), one.number()]).toEqual(["One $5", "A", "one", 5]);
    expect([two.text("b"), two.links(), two.html()]).toEqual([
      null,
      ["http://shop.test/two"],
      '<a href="/two#x">Two</a>',
    ]);
    expect([one.text("+ li"), `${two}`, JSON.stringify([two])]).toEqual(["Two", "Two", '["Two"]']);
  });

  test("text is what a reader sees", () => {
    const page = pageOf(
      "<div>a<br>b<p>c</p>d<b>e</b><script>f()</script><style>g</style><noscript><i>h</noscript></div>",
    );
    expect([page.text("div"), page.text("script")]).toEqual(["a b c de", "f()"]);
  });

  test("a template's content is reached only through the template", () => {
    const page = pageOf("<template><a href=no>no</a></template><a href=yes>yes</a>");
    expect([page.texts("a"), page.text("a:first"), page.xpath("//a/@href")]).toEqual([["yes"], "yes", ["yes"]]);
    expect(page.all("template").map((template) => [template.text("a"), template.text("a:first")])).toEqual([
      ["no", "no"],
    ]);
  });

  test("the tree is the browser's, and any depth can be read", () => {
    expect(pageOf("<table><tr><td>x").text("table > tbody > tr")).toBe("x");
    const deep = pageOf(`${"<div>".repeat(20_000)}<a href=x>end`);
    expect([deep.text("div div div a"), deep.text(".none div div div div a")]).toEqual(["end", null]);
    expect([deep.text(), deep.$("body").text(), deep.xpath("string(/)")]).toEqual(["end", "end", "end"]);
    expect([deep.xpath("//div").length, deep.$.html().includes("end")]).toEqual([20_000, true]);
  });

  test("misses are noted once each, up to a bound", () => {
    const page = pageOf(LIST);
    for (const item of page.all("li")) item.text(".price");
    page.xpath("//h2");
    expect(page.missedSelectors).toEqual([".price", "//h2"]);
    for (let index = 0; index < 100; index++) page.text(`#x${index}`);
    expect(page.missedSelectors.length).toBe(20);
  });
});

describe("number", () => {
  test("takes the nearest declared language", () => {
    const page = pageOf("<html lang=de><p>1.299<p lang=en>1.299");
    expect(page.all("p").map((p) => [p.number(), p.number({ locale: "en" })])).toEqual([
      [1299, 1.299],
      [1.299, 1.299],
    ]);
    expect(pageOf("<p>1.299", "text/html", { "content-language": "de" }).number("p")).toBe(1299);
    expect(pageOf("<meta http-equiv=Content-Language content=de><p>1.299").number("p")).toBe(1299);
  });

  test.each([
    ["$1,019<sup>99</sup>", 1019.99],
    ["$19.99<sup>12</sup>", 19.99],
    ["19<sup>1</sup>", 19],
    ["12<br>345", 12],
    ["<span>19</span><span>.50</span>", 19.5],
  ])("reads %s as %s", (html, value) => {
    expect(pageOf(`<p>${html}`).number("p")).toBe(value);
  });
});

describe("links", () => {
  test("are absolute, distinct and http(s), and a bad one costs only itself", () => {
    const hrefs = [
      "c#1",
      "c#2",
      "http://[bad",
      " ..\\d\n ",
      "mailto:a@b",
      "javascript:go()",
      "//b.test",
      "?a&amp;copy=1",
    ];
    expect(pageOf(hrefs.map((href) => `<a href="${href}"></a>`).join("")).links()).toEqual([
      "http://shop.test/a/c",
      "http://shop.test/d",
      "http://b.test/",
      "http://shop.test/a/b.html?a&copy=1",
    ]);
  });

  test("come from href, src, or the links inside", () => {
    const page = pageOf('<link href=/l><nav><a href=/n><img src=/i></a></nav><img src="">');
    expect(["link", "img", "nav"].map((selector) => page.links(selector))).toEqual(
      ["l", "i", "n"].map((path) => [`http://shop.test/${path}`]),
    );
  });

  test.each([
    ["<base target=x><BASE href=/z/><base href=/y/>", "text/html", "http://shop.test/z/c"],
    ["<html><base href='/z/'/></html>", "application/xhtml+xml", "http://shop.test/z/c"],
    ["<!--<base href=/z/>--><svg><base href=/z/></svg>", "text/html", "http://shop.test/a/c"],
    ["<base href=http://[bad>", "text/html", "http://shop.test/a/c"],
    ["<base href=javascript:x>", "text/html", "http://shop.test/a/c"],
    ['"<base href=/z/>"', "application/json", "http://shop.test/a/c"],
  ])("resolve on %s is the same before and after parsing", (body, type, expected) => {
    const parsed = pageOf(body, type);
    parsed.$("base").remove();
    expect([pageOf(body, type).resolve("c#x"), parsed.resolve("c#x")]).toEqual([expected, expected]);
  });

  test("use the page's encoding for the query", () => {
    const page = pageOf(Buffer.from("<meta charset=latin1><a href=/?q=é>", "latin1"));
    expect([page.encoding, page.links(), page.resolve("http://")]).toEqual([
      "windows-1252",
      ["http://shop.test/?q=%E9"],
      null,
    ]);
  });
});

describe("$", () => {
  test("stays with its own page when pages are used in turn", async () => {
    const first = pageOf("<p><a href=x>1</a></p><b>1</b>").$;
    const second = pageOf("<Item><a>2</a></Item>", "text/xml").$;
    const third = pageOf("<a href=x>3</a>", "text/html", {}, "http://other.test/").$;
    const paragraph = first("p");
    await Promise.resolve();
    expect([second("Item").text(), second("item").length, second.html()]).toEqual(["2", 0, "<Item><a>2</a></Item>"]);
    expect([third("a").prop("href"), paragraph.find("a").prop("href")]).toEqual([
      "http://other.test/x",
      "http://shop.test/a/x",
    ]);
    expect(paragraph.find("a").add("b").text()).toBe("11");
    expect(paragraph.children().filter("body a:first").end().length).toBe(1);
    expect([first(paragraph[0]).text(), first("a", paragraph).length, first.root().text()]).toEqual(["1", 1, "11"]);
    expect(third.html()).toBe('<html><head></head><body><a href="x">3</a></body></html>');
    expect(third.extract({ names: ["a"] })).toEqual({ names: ["3"] });
  });

  test("changes the tree for the other helpers", () => {
    const page = pageOf(LIST);
    expect([page.texts("ul a"), page.xpath("//a/text()")]).toEqual([
      ["One", "Two"],
      ["One", "Two"],
    ]);
    page.$("li").first().remove();
    page.$("<li><a>New</a></li>").prependTo("ul");
    expect([page.texts("ul a"), page.xpath("//a/text()")]).toEqual([
      ["New", "Two"],
      ["New", "Two"],
    ]);
  });
});

describe("xpath", () => {
  test.each([
    ["//h1/text()", [" Kettles\u00a0", "\n pots "]],
    ["//a/@href | //li/@data-sku", ["A", "one", "B", "/two#x"]],
    ["count(/node())", 1],
    ["string(//li[last()])", "Two"],
    ["normalize-space(//li)", "One $5"],
    ["boolean(//h2)", false],
    ['//h1[contains(text(), "Kett")]/I/text()', ["and"]],
    ['//li[a="Two"]/preceding-sibling::li/@*', ["A"]],
    ["//@data-sku[.='B']/../a/text()", ["Two"]],
    ["//b/preceding::a[1]/following::a/text()", ["Two"]],
    ["name(id('top')[lang('en')])", "html"],
  ])("%s", (expression, value) => {
    expect(pageOf(`<!doctype html><html id=top lang=en-GB>${LIST}`).xpath(expression)).toEqual(value);
  });

  test("gives elements that have the helpers", () => {
    const items = pageOf(LIST).xpath("//li");
    expect(items.map((item) => [item.text("a"), item.xpath("string(./a/@href)")])).toEqual([
      ["One", "one"],
      ["Two", "/two#x"],
    ]);
  });

  test.each(["//a[", "nope()", "$x", ""])("the error for %j quotes it", (expression) => {
    expect(() => pageOf(LIST).xpath(expression)).toThrow(`The XPath expression "${expression}" is not valid`);
  });
});

describe("XML", () => {
  const feed = `<?xml version="1.0"?><rss xmlns="urn:a" xmlns:m="urn:m"><item><link>http://a.test/?a&amp;b</link>
    <style>Casual&nbsp;<![CDATA[<b>&amp;]]></style><pubDate/><m:content url="x&lt;"/></item></rss>`;

  test("keeps its own names, nesting and CDATA", () => {
    const page = pageOf(feed, "application/rss+xml");
    expect([page.text("item"), page.text("pubDate"), page.text("pubdate")]).toEqual([
      "http://a.test/?a&b Casual <b>&amp;",
      "",
      null,
    ]);
    expect([page.attr("m\\:content", "url"), page.links("link")]).toEqual(["x<", ["http://a.test/?a&b"]]);
    expect(page.xpath("/rss/item/style/text() | //m:content/@url")).toEqual(["Casual\u00a0<b>&amp;", "x<"]);
    expect(page.xpath("namespace-uri(//*[local-name()='content'])")).toBe("urn:m");
  });

  test("XHTML is read as its content type says", () => {
    const body = "<html><body><script/><p>a<br/>b</p></body></html>";
    expect([pageOf(body, "application/xhtml+xml").text("p"), pageOf(body).text("p")]).toEqual(["a b", null]);
  });

  test("is flattened when deep, and refused when absurdly so", () => {
    expect(pageOf(`${"<a>".repeat(4999)}x`, "text/xml").$.xml()).toContain("<a>x</a>");
    expect(() => pageOf("<a>".repeat(20_000), "text/xml").text()).toThrow("nests more than 5000 elements");
  });
});

test("json parses any type, or says what came instead", () => {
  expect(pageOf('\ufeff{"a":"é"}', "text/plain").json()).toEqual({ a: "é" });
  expect(() => pageOf("<html>\n\x1b[2JLog in").json()).toThrow(
    'http://shop.test/a/b.html is not JSON: its content type is "text/html", and its body starts "<html> [2JLog in".',
  );
  expect(() => pageOf("").json()).toThrow("its body is empty");
});

describe("table", () => {
  test.each([
    [
      "a header row",
      "<tr><th>A<th>B<tr><td>1<td>2<tr><td>3",
      [
        { A: "1", B: "2" },
        { A: "3", B: null },
      ],
    ],
    ["no header", "<tr><th>A<td>1", [{ 1: "A", 2: "1" }]],
    [
      "spans",
      "<thead><td>A<td>B<tbody><td rowspan=9>1<td>2<tr><td>3<tbody><td colspan=2>4",
      [
        { A: "1", B: "2" },
        { A: "1", B: "3" },
        { A: "4", B: "4" },
      ],
    ],
    [
      "levels under a title",
      "<tr><th colspan=3>T<tr><th rowspan=2>A<th colspan=2>B<tr><th>x<th>y<tr><td>1<td>2<td>3",
      [{ A: "1", "B / x": "2", "B / y": "3" }],
    ],
    ["empty and repeated headings", "<tr><td><th>A<th>A<tr><th>r<td>1<td>2", [{ 1: "r", A: "1", "A (3)": "2" }]],
    ["one heading over all columns", "<tr><th>A<tr><td><table><td>1<td>2</table>", [{ A: "1 2" }]],
    ["no rows", "", []],
  ])("with %s", (_, rows, expected) => {
    expect(pageOf(`<div><table>${rows}</table></div>`).table("div")).toEqual(expected);
  });

  test("is empty where there is none, and refuses a huge grid", () => {
    expect([pageOf(LIST).table(), pageOf(LIST).table("#none")]).toEqual([[], []]);
    const huge = pageOf(`<table><tr>${"<td colspan=1000 rowspan=0>".repeat(100)}${"<tr>".repeat(5000)}`);
    expect(() => huge.table()).toThrow("more than 2000000 cells");
  });
});

describe("structured data", () => {
  test("JSON-LD is flattened and repaired, and a hopeless script costs only itself", () => {
    const scripts = [
      '[{"a":1},{}]',
      "null",
      "{{{:",
      '<!-- note -->{"b":"x\ny",}',
      '//<![CDATA[\n{"c":"&amp;"}\n//]]>',
      '<!--{"d":1}-->',
    ];
    const page = pageOf(scripts.map((script) => `<script type="application/LD+json">${script}</script>`).join(""));
    expect(page.jsonLd()).toEqual([{ a: 1 }, { b: "x\ny" }, { c: "&amp;" }, { d: 1 }]);
  });

  test("microdata follows the standard", () => {
    const page = pageOf(`<p id=r itemprop=name>First</p>
      <div itemscope itemtype="urn:a urn:b" itemid="#it" itemref="r none"><b itemprop="name title"> Second </b>
        <img itemprop=image src=i.png><time itemprop=at datetime=2020>then</time>
        <p itemprop=offer itemscope><span itemprop=price content=5.00>$5</span></div><i itemscope></i>`);
    const offer = [{ properties: { price: ["5.00"] } }];
    const properties = {
      name: ["First", "Second"],
      title: ["Second"],
      image: ["http://shop.test/a/i.png"],
      at: ["2020"],
      offer,
    };
    expect(page.microdata()).toEqual([
      { type: ["urn:a", "urn:b"], id: "http://shop.test/a/b.html#it", properties },
      { properties: {} },
    ]);
  });

  test("microdata that loops or multiplies comes to an end", () => {
    const loop = pageOf("<div itemscope><p id=a itemprop=a itemscope><b itemprop=b itemscope itemref=a>");
    expect(loop.microdata()[0].properties.a[0].properties.b[0].properties.a).toEqual(["ERROR"]);
    const level = (_, index) =>
      `<div id=l${index}>${`<p itemprop=x itemscope itemref=l${index + 1}></p>`.repeat(9)}</div>`;
    const bomb = pageOf(`<i itemscope itemref=l0></i>${Array.from({ length: 20 }, level).join("")}`);
    expect(() => bomb.microdata()).toThrow("microdata expands to more than");
  });

  test("Open Graph keeps order and repeats", () => {
    const page = pageOf(
      "<meta property=og:image content=1><meta property=x content=0><p><meta property=og:image content=2>",
    );
    expect(page.openGraph()).toEqual([
      ["og:image", "1"],
      ["og:image", "2"],
    ]);
  });
});

test("sitemap and feed read the body", async () => {
  const sitemap = pageOf("<urlset><url><loc>http://shop.test/x</loc></url></urlset>", "text/xml");
  expect(await sitemap.sitemap()).toEqual({
    kind: "urls",
    entries: [{ url: "http://shop.test/x", lastModified: null }],
  });
  const feed = pageOf("<rss><channel><item><title>T</title><link>/x</link></item></channel></rss>", "text/xml");
  expect(await feed.feed()).toEqual([{ url: "http://shop.test/x", title: "T", published: null }]);
});
