import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { WARCParser } from "warcio";
import { onOneSide } from "../../support/side.ts";
import { FAST } from "../../support/sources.ts";

onOneSide("embedded", "WARC", (side) => {
  test("each of several URLs with the same bytes has its own headers and request, and no secret", async () => {
    const { creel } = side;
    const twin = ({ request }) => ({ body: "<title>Twins</title>", headers: { "x-page": request.url } });
    const site = await side.sites.of({ "/a": twin, "/b?q=1": twin, "/empty": { headers: { "x-page": "/empty" } } });
    const paths = ["/a", "/b?q=1", "/empty"];
    const first = await creel.crawl(
      "twins",
      `start: ${JSON.stringify(paths.map((path) => site.url + path))}, ${FAST},
      headers: { "x-client": "k3y-of-the-client", "accept-language": "de" },
      handlers: { parse(page, { emit }) { emit("page", { url: page.url }); } }`,
    );
    const second = await creel.crawl("twins");

    const { sha256 } = (await creel.records("twins")).find(({ data }) => data.url.endsWith("/a")).provenance;
    for (const { run } of [first, second]) {
      for (const path of paths.slice(0, 2)) {
        const url = site.url + path;
        expect(await creel.api(`/bodies/${sha256}/text?${new URLSearchParams({ url, run })}`)).toMatchObject({
          headers: { "x-page": path },
          response: { url, run, source: "twins", status: 200 },
        });
      }
    }
    const unknown = await creel.api(`/bodies/${sha256}/text?url=${site.url}/never`);
    expect([unknown.response, Object.keys(unknown.headers)]).toEqual([null, ["content-type", "content-length"]]);

    expect(await creel.run("export", "twins", "--out", "twins.warc")).toMatchObject({ status: 0 });
    const bytes = readFileSync(join(creel.dir, "twins.warc"));
    expect(String(bytes)).not.toContain("k3y");
    const [pages, asked] = [new Map(), []];
    for await (const record of new WARCParser(Readable.from([bytes]))) {
      const { statusline, headers } = record.httpHeaders ?? {};
      if (record.warcType === "response") pages.set(record.warcHeader("WARC-Record-ID"), headers.get("x-page"));
      if (record.warcType === "request")
        asked.push([pages.get(record.warcHeader("WARC-Concurrent-To")), statusline, headers.get("accept-language")]);
    }
    expect(asked.sort()).toEqual(paths.map((path) => [path, `GET ${path} HTTP/1.1`, "de"]));
  });
});
