import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { ckan, md5, s3, zenodo } from "../../site/open-data.ts";
import { onOneSide } from "../../support/side.ts";
import { pathsOf } from "../../support/sites.ts";

const failedChecks = ({ checks }) => checks.filter(({ passed }) => !passed).map(({ name }) => name);
const xml = (body: string) => ({ headers: { "content-type": "application/xml" }, body });
const packages = (count: number) =>
  Array.from({ length: count }, (_, index) => ({
    id: `id-${index}`,
    name: `set-${index}`,
    title: "A set",
    license_id: "notspecified",
  }));

onOneSide("embedded", "built-in sources", (side) => {
  /** A built-in source under a name of its own, at a test's pace. */
  function labelled(name: string) {
    return {
      run: (params: Record<string, string>) => side.creel.crawl(name, undefined, { ...params, rate: "1000" }),
      records: async (kind: string) => (await side.creel.records(name, `?kind=${kind}`)).map(({ data }) => data),
    };
  }

  /** A user's own source that extends a built-in one, and gives a reason to go on without robots.txt. */
  function withoutRobots(builtIn: string, name: string) {
    side.creel.write(
      `sources/${name}.ts`,
      `import source from "creel/builtin/${builtIn}";
    export default { ...source, name: "${name}", robots: { ignore: true, reason: "The owner invites use of its API" } };`,
    );
    return labelled(name);
  }

  function serve(handler) {
    const route = ({ request, response }) => void handler(request, response);
    return side.sites.of({ "*": route, "/robots.txt": route });
  }

  const reasons = async (report) => (await side.creel.failures(report)).map(({ reason }) => reason).join("\n");

  test("sitemap and feed give the listed pages as Markdown, also from another host", async () => {
    const blog = await side.sites.of({ "*": '<title>Tides</title><p>They <b>turn</b>. <a href="/unlisted">More</a>' });
    const lists = await side.sites.of({
      "/sitemap.xml": xml(
        `<urlset><url><loc>${blog.url}/a</loc></url><url><loc>${blog.url}/tag/x</loc></url></urlset>`,
      ),
      "/rss": xml(`<rss version="2.0"><channel><item><link>${blog.url}/b</link></item></channel></rss>`),
    });
    await Promise.all([
      side.creel.crawl("sitemap", undefined, { url: `${lists.url}/sitemap.xml`, exclude: "*/tag/*" }),
      side.creel.crawl("feed", undefined, { url: `${lists.url}/rss` }),
    ]);
    for (const [source, path] of [
      ["sitemap", "/a"],
      ["feed", "/b"],
    ]) {
      expect(await side.creel.records(source)).toMatchObject([
        { data: { url: blog.url + path, title: "Tides", markdown: expect.stringContaining("**turn**") } },
      ]);
    }
    expect(pathsOf(blog).sort()).toEqual(["/a", "/b"]);
  });

  test("a listed PDF that cannot be read is counted, and holds back no release", async () => {
    const site = await side.sites.of({
      "/sitemap.xml": xml("<urlset><url><loc>/a</loc></url><url><loc>/scan.pdf</loc></url></urlset>"),
      "/a": "<p>Tides</p>",
      "/scan.pdf": { headers: { "content-type": "application/pdf" }, body: "%PDF-1.4 damaged" },
    });
    expect(await labelled("sitemap.scans").run({ url: `${site.url}/sitemap.xml` })).toMatchObject({
      state: "complete",
      records: { added: 1 },
      counters: { unreadable: 1 },
    });
  });

  test("ckan pages past a cap on rows, and checks the files whose hash is one", async () => {
    const routes = { "*": { headers: { "content-type": "application/zip" }, body: "tides" } };
    const host = await side.sites.of(routes);
    const hashes = [
      md5("tides"),
      `SHA-256:${createHash("sha256").update("tides").digest("hex")}`,
      "see the notes",
      `sha3:${"0".repeat(64)}`,
    ];
    const resources = [
      ...hashes.map((hash, index) => ({ url: `${host.url}/${index}.zip`, hash, size: "5" })),
      { url: "", size: "big" },
    ];
    const licensed = {
      id: "x",
      name: "tides",
      license_id: "cc-by",
      license_title: "CC BY",
      license_url: "",
      resources,
    };
    const portal = await serve(ckan([...packages(22), licensed], 10));
    const source = labelled("ckan.portal");
    const params = { url: `${portal.url}/api/3/`, download: "true" };
    expect(await source.run(params)).toMatchObject({ state: "complete", records: { added: 27 } });
    const license = { id: "cc-by", name: "CC BY", url: null };
    expect((await source.records("dataset")).filter((dataset) => dataset.license)).toMatchObject([
      { name: "tides", license },
    ]);
    const files = await source.records("file");
    expect(files.map(({ data }) => data.checksum?.split(":")[0]).sort()).toEqual([
      "md5",
      "sha256",
      undefined,
      undefined,
    ]);
    expect(files[0].data.license).toEqual(license);

    routes["*"].body = "tampered";
    expect(await source.run(params)).toMatchObject({ state: "incomplete", requests: { failed: 2 } });
  });

  test("ckan releases no listing that is refused, cut, shifted or empty", async () => {
    const datasets = packages(12);
    const answer = ckan(datasets, 5);
    let onLaterPage = answer;
    const portal = await serve((request, response) =>
      (/start=[1-9]/.test(request.url) ? onLaterPage : answer)(request, response),
    );
    const source = labelled("ckan.shaky");
    const run = () => source.run({ url: portal.url });
    expect(await run()).toMatchObject({ state: "complete" });
    expect(await reasons(await source.run({ url: portal.url, query: "((" }))).toContain("Search Query Error");

    onLaterPage = (_, response) => response.writeHead(404).end();
    expect(failedChecks(await run())).toContain("reachedTheEnd");
    onLaterPage = (request, response) => {
      if (datasets.length === 12) datasets.shift();
      answer(request, response);
    };
    // A second look at the list finds the dataset that was passed over. A first run has no reason to take one.
    expect(await run()).toMatchObject({ state: "complete", records: { unchanged: 12, removed: 0 } });
    datasets.splice(0, 11, ...packages(12));
    expect(failedChecks(await labelled("ckan.new").run({ url: portal.url }))).toEqual(["foundAllAnnounced"]);
    datasets.length = 0;
    expect(await run()).toMatchObject({ state: "incomplete" });
    expect(await source.records("dataset")).toHaveLength(12);
  });

  test("ckan obeys the robots.txt that portals come with, unless a source of the user's gives a reason", async () => {
    const portal = await side.sites.of({
      "/robots.txt": "User-agent: *\nDisallow: /api/",
      "*": ({ request, response }) => void ckan(packages(2))(request, response),
    });
    expect(await reasons(await labelled("ckan.closed").run({ url: portal.url }))).toContain("robots.txt");
    const report = await withoutRobots("ckan", "city").run({ url: portal.url });
    expect(report).toMatchObject({ state: "complete", records: { added: 2 } });
  });

  test("zenodo needs a reason for robots.txt, pages as a guest, downloads what is open, and refuses a search past the window", async () => {
    const file = { key: "a #1?.csv", size: 3, checksum: `md5:${md5("1,2")}` };
    const record = (id: number) => ({
      id,
      metadata: { title: `Set ${id}`, access_right: id === 7 ? "open" : "restricted", license: { id: "cc-by-4.0" } },
      files: [file],
    });
    const records = Array.from({ length: 50 }, (_, id) => record(id));
    const site = await serve(zenodo(records, { [file.key]: "1,2" }));
    const params = { url: site.url, community: "tides", download: "true" };
    expect(await reasons(await labelled("zenodo").run(params))).toContain("robots.txt");
    expect(pathsOf(site)).toEqual([]);

    const source = withoutRobots("zenodo", "deposits");
    expect(await source.run(params)).toMatchObject({
      state: "complete",
      requests: { done: 3 },
      records: { added: 51 },
    });
    expect(await source.records("file")).toMatchObject([
      { name: file.key, data: { dataset: "7", license: { id: "cc-by-4.0" }, checksum: file.checksum } },
    ]);

    records.push(...Array.from({ length: 10_000 }, (_, id) => record(50 + id)));
    const refused = await source.run(params);
    expect(refused).toMatchObject({ state: "incomplete", requests: { discovered: 1 } });
    expect(await reasons(refused)).toContain("Narrow the query");
  });

  test("s3 follows tokens, keeps odd keys, and takes an ETag for an MD5 only where it is one", async () => {
    const sha256 = createHash("sha256").update("summed").digest();
    const objects = {
      "d/": { body: "" },
      "d/ a+b &\u0001é%.txt ": { body: "odd" },
      "d/../up": { body: "dots" },
      "d/parts": { body: "parts", etag: `${md5("other")}-2` },
      "d/kms": { body: "kms", etag: md5("other"), headers: { "x-amz-server-side-encryption": "aws:kms" } },
      "d/zipped": { body: gzipSync("zipped"), headers: { "content-encoding": "gzip" } },
      "d/summed": {
        body: "summed",
        etag: `${md5("other")}-2`,
        headers: { "x-amz-checksum-sha256": sha256.toString("base64") },
      },
      "d/large": { body: Buffer.alloc(33 * 2 ** 20), headers: { "content-length": String(33 * 2 ** 20) } },
      elsewhere: { body: "no" },
    };
    const site = await serve(s3(objects, 3));
    const source = labelled("s3.bucket");
    const params = { url: `${site.url}/bucket`, prefix: "d/", license: "CC0", download: "true" };
    const report = await source.run(params);
    expect(await reasons(report)).toBe("");
    expect((await source.records("object")).map(({ key }) => key).sort()).toEqual(
      Object.keys(objects).slice(1, -1).sort(),
    );
    expect(Object.fromEntries((await source.records("file")).map(({ data }) => [data.key, data.checksum]))).toEqual({
      "d/ a+b &\u0001é%.txt ": `md5:${md5("odd")}`,
      "d/../up": `md5:${md5("dots")}`,
      "d/parts": null,
      "d/kms": null,
      "d/zipped": null,
      "d/summed": `sha256:${sha256.toString("hex")}`,
      "d/large": `md5:${md5(objects["d/large"].body)}`,
    });
  });

  test.each([
    ["<Error><Code>InternalError</Code></Error>", "InternalError"],
    ["<ListBucketResult><IsTruncated>false</IsTruncated><Contents><Key>a</Key></Contents>", "not a whole"],
    ["<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>", "no continuation token"],
  ])("s3 fails on %s", async (body, reason) => {
    const site = await side.sites.of({ "/": xml(body) });
    expect(await reasons(await side.creel.crawl("s3", undefined, { url: site.url }))).toContain(reason);
  });
});
