import { expect, test } from "vitest";
import { onOneSide } from "../../support/side.ts";
import { linksTo, pathsOf, type Route, redirect } from "../../support/sites.ts";

onOneSide("embedded", "content", (side) => {
  test("extracts in order, through robots.txt and the cache, and leaves no history", async () => {
    const { creel, sites } = side;
    const other = await sites.of({ "/": "<title>Far</title><p>Elsewhere</p>" });
    const site = await sites.of({
      "/robots.txt": "User-agent: *\nDisallow: /private",
      "/a": ({ hits }) => `<nav><a href="/x">Menu</a></nav><main><h1>Visit ${hits}</h1><p>Some text</p></main>`,
      "/away": redirect(other.url),
    });
    const urls = [
      ...["/private", "/a#top", "/gone", "/away", "/a"].map((path) => site.url + path),
      "file:///notes.txt",
    ];
    const extract = async (input) => (await creel.api("/extract", input)).items;
    expect(await extract({ urls })).toMatchObject([
      { url: urls[0], error: expect.stringContaining("robots.txt") },
      { url: urls[1], title: "Visit 1", status: 200 },
      { error: "HTTP 404" },
      { text: "Elsewhere", finalUrl: `${other.url}/` },
      { title: "Visit 1" },
      { error: expect.stringContaining("http://") },
    ]);

    const page = { urls: [`${site.url}/a`] };
    const [[menu], [none]] = await Promise.all(
      ["nav, nav a", "table"].map((selector) => extract({ ...page, selector })),
    );
    expect(menu.markdown).toBe(`[Menu](${site.url}/x)`);
    expect(none.error).toContain("Nothing matches");
    expect(pathsOf(site).sort()).toEqual(["/a", "/away", "/gone"]);
    expect(await extract({ ...page, fresh: true })).toMatchObject([{ title: "Visit 2" }]);
    const names = (await creel.api("/sources")).items.map(({ name }) => name);
    expect(names.filter((name) => name.startsWith("pages"))).toEqual([]);
  });

  test("a site is narrowed by globs and a selector, and its chunks link to their headings", async () => {
    const { creel, sites } = side;
    const site = await sites.of({
      "/": linksTo("guide/a", "guide/old", "guide/bare", "guide/notes.md", "shop"),
      "/guide/a": `<p>Banner</p><div class=doc><p>See <a href=bare>this</a><img src=i.png></p><h2 id=care>Care</h2>Dry it.</div>`,
      "/guide/bare": "<p>Nothing selected</p>",
      "/guide/notes.md": { headers: { "content-type": "text/markdown" }, body: "Read [that](a)." },
    });
    const narrowing = {
      include: "*/guide/*",
      exclude: "*/{old,draft}",
      selector: ".doc",
      links: "false",
      images: "false",
    };
    const report = await creel.crawl("site.narrow", undefined, { url: `${site.url}/`, rate: "100", ...narrowing });
    expect(report).toMatchObject({ state: "complete", counters: { excluded: 1, unmatched: 1 } });
    expect(pathsOf(site).sort()).toEqual(["/", "/guide/a", "/guide/bare", "/guide/notes.md"]);
    const chunks = await creel.lines(["export", "site.narrow", "--format", "chunks"]);
    expect(chunks.map(({ link, text }) => `${link.slice(site.url.length)} ${text}`).sort()).toEqual([
      "/guide/a See this",
      "/guide/a#care ## Care\n\nDry it.",
      "/guide/notes.md Read that.",
    ]);
  });

  test("search and chunks follow the current release", async () => {
    const { creel, sites } = side;
    const manyWords = Array.from({ length: 150_000 }, (_, index) => `w${index}`).join(" ");
    const routes: Record<string, Route> = {
      "/": linksTo("kettle", "tea", "de", "huge"),
      "/kettle": "<h1>Kettles</h1><p>They boil water.</p><h2>Care</h2><p>Descale it.</p><h2>Lid</h2><p>Shut it.</p>",
      "/tea": "<h1>Tea</h1><p>Pour from the kettle, or who knows. 東京都の天気</p>",
      "/de": '<html lang="de"><h1>Häuser</h1><p>Alte Häuser.</p>',
      "/huge": { headers: { "content-type": "text/plain" }, body: `${manyWords} needle` },
    };
    const site = await sites.of(routes);
    const crawl = () => creel.crawl("site.test", undefined, { url: `${site.url}/`, rate: "100" });
    const search = (query, more = "") =>
      creel.api(`/sources/site.test/search?query=${encodeURIComponent(query)}${more}`);
    const found = async (query) => (await search(query)).items.map(({ id }) => new URL(id).pathname);

    const first = await crawl();
    const { items, next } = await search("kettles", "&limit=1");
    expect(items).toMatchObject([{ title: "Kettles", snippet: expect.stringContaining("**Kettles**") }]);
    expect(await search("kettles", `&cursor=${next}`)).toMatchObject({ items: [{ title: "Tea" }], next: null });
    const expected = { "kettle -water": ["/tea"], HAUS: ["/de"], needle: ["/huge"], who: ["/tea"], 天気: ["/tea"] };
    for (const [query, paths] of Object.entries(expected)) expect(await found(query), query).toEqual(paths);
    for (const query of ["", "'); zzz \0 \\ & | ! (:*", `${"-!".repeat(200)}zzz`, '"'])
      expect(await found(query)).toEqual([]);

    routes["/kettle"] = "<h1>Kettles</h1><p>They boil water.</p><h2>Care</h2><p>Use vinegar.</p>";
    delete routes["/tea"];
    await crawl();
    expect(await Promise.all(["vinegar", "descale", "pour"].map(found))).toEqual([["/kettle"], [], []]);
    const chunks = await creel.lines(["export", "site.test", "--format", "chunks", "--since", first.run]);
    expect(chunks.map(({ change, url, text }) => [change, new URL(url).pathname, text])).toEqual([
      ["removed", "/kettle", undefined],
      ["changed", "/kettle", "## Care\n\nUse vinegar."],
      ["removed", "/tea", undefined],
    ]);
  });
});
