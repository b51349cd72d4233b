import { escapeUTF8 } from "entities";
import { expect, test } from "vitest";
import { sha256 } from "../../../libs/util/digest.ts";
import { onBothSides, onOneSide } from "../../support/side.ts";
import { linksTo, pathsOf } from "../../support/sites.ts";
import { crawlAll, FAST } from "../../support/sources.ts";

const KEY = "k3y/with+odd &chärs";
const SECRETS = { KEY, PIN: "x7&q", WORD: "合言葉はひらけごまです" };

// The services that the subjects share are started later, and inherit them.
Object.assign(process.env, SECRETS);

const json = (body: string) => ({ headers: { "content-type": "application/json" }, body });

onBothSides("safeguards", (side) => {
  const EMIT_BODY = `emit("page", { url: page.url, body: page.body, echo: page.headers["x-echo"] })`;
  const bodiesOf = async (name: string) =>
    Object.fromEntries(
      (await side.creel.records(name, "?kind=page")).map(({ data }) => [new URL(data.url).pathname, data]),
    );

  test("an echoed secret is not stored, however it is spelt", async () => {
    const shiftJis = Buffer.from("8d878cbe977482cd82d082e782af82b282dc82c582b7", "hex");
    const site = await side.sites.of({
      "/json": json('["k3y\\/with\\u002Bodd \\u0026ch\\u00e4rs"]'),
      "/html": {
        body: "k3y&#x2F;with&plus;odd &amp;ch&auml;rs",
        headers: { "x-echo": "k3y%2fwith%2Bodd+%26ch%C3%a4rs" },
      },
      "/script": { body: `f("${KEY}")`, headers: { "content-type": "application/javascript" } },
      "/basic": ({ request }) => request.headers.authorization,
      "/literal": ({ request }) => request.headers["x-api-key"],
      "/wide": { body: Buffer.from(`\ufeff<p>${KEY}`, "utf16le") },
      "/japanese": { body: shiftJis, headers: { "content-type": "text/html; charset=shift_jis" } },
    });
    const expected = {
      "/json": { body: '["*secret.KEY*"]' },
      "/html": { body: "*secret.KEY*", echo: "*secret.KEY*" },
      "/script": { body: 'f("*secret.KEY*")' },
      "/basic": { body: "Basic *secret.PIN*" },
      "/literal": { body: "*secret.header_x_api_key*" },
      "/wide": { body: "<p>*secret.KEY*" },
      "/japanese": { body: "*secret.WORD*" },
    };
    await side.creel.crawl(
      "spelt",
      `start: ${JSON.stringify(Object.keys(expected))}.map((path) => "${site.url}" + path + "?w=" + secret("WORD")), ${FAST},
        headers: { "x-key": secret("KEY"), "x-api-key": "written-out", authorization: "Basic ada:" + secret("PIN") },
        handlers: { parse(page, { emit }) { ${EMIT_BODY}; } }`,
    );
    expect(await bodiesOf("spelt")).toMatchObject(expected);
  });

  test("a password that a login sent is concealed in later pages and in text downloads", async () => {
    const site = await side.sites.of({
      "/": "form",
      "/login": "welcome",
      "/account": `<p>${escapeUTF8(KEY)}`,
      "/data.csv": { body: `a,${KEY}\n`, headers: { "content-type": "application/octet-stream" } },
      "/data.bin": { body: `\0${KEY}`, headers: { "content-type": "application/octet-stream" } },
    });
    await side.creel.crawl(
      "password",
      `start: ["${site.url}/"], ${FAST}, handlers: {
          parse(page, { follow }) { follow("/login", { form: { password: secret("key".toUpperCase()) }, handler: "inside" }); },
          inside(page, { follow }) { follow("/account", { handler: "read" }); follow(["/data.csv", "/data.bin"], { download: true }); },
          read(page, { emit }) { ${EMIT_BODY}; } }`,
    );
    expect(await bodiesOf("password")).toMatchObject({ "/account": { body: "<p>*secret.KEY*" } });
    const files = await side.creel.records("password", "?kind=file");
    expect(files.map(({ data }) => data.sha256)).toEqual(
      [`\0${KEY}`, "a,*secret.KEY*\n"].map((text) => sha256(Buffer.from(text))),
    );
  });

  test("a link that repeats a literal key, or has a secret in its cursor, is still followed as it was", async () => {
    const next = `/next?key=written-out&cursor=${Buffer.from(`2:${KEY}`).toString("base64url")}`;
    const site = await side.sites.of({ "/": linksTo(next), "/next": "end" });
    await side.creel.crawl(
      "cursor",
      crawlAll(site.url, 'headers: { "x-key": secret("KEY"), "x-api-key": "written-out" }'),
    );
    expect(pathsOf(site)).toEqual(["/", next]);
    expect(Object.values(await bodiesOf("cursor"))[1].url).toMatch(
      /cursor=.*secret.KEY.*&key=\*secret.header_x_api_key\*/,
    );
  });

  test("long ids stay distinct records, and a misspelt kind is not released", async () => {
    const items = '[{"id":9007199254740992},{"id":9007199254740993}]';
    const site = await side.sites.of({
      "/": json(items),
      "/ld": `<script type="application/ld+json">${items.replace("]", ",]")}</script>`,
    });
    const report = await side.creel.crawl(
      "ids",
      `start: ["${site.url}/", "${site.url}/ld"], ${FAST}, records: { product: { key: "id" } },
        handlers: { parse(page, { emit }) {
          if (page.url.endsWith("ld")) for (const item of page.jsonLd()) emit("linked", item);
          else for (const item of page.json()) { emit("product", item); emit("prodcut", item); }
        } }`,
    );
    expect((await side.creel.records("ids", "?latest=true")).map(({ kind, id }) => `${kind} ${id}`)).toEqual(
      ["linked", "product"].flatMap((kind) => [`${kind} 9007199254740992`, `${kind} 9007199254740993`]),
    );
    expect(JSON.stringify(await side.creel.failures(report))).toContain('Did you mean \\"product\\"');
  });
});

onOneSide("embedded", "safeguards of a rendered page", (side) => {
  test("page.captured has no secret, and keeps long ids apart", async () => {
    const { creel, sites } = side;
    const site = await sites.of({
      "/": `<meta charset="utf-8"><script>fetch("/api?" + new URLSearchParams(${JSON.stringify({ a: KEY, b: SECRETS.PIN })}))</script>`,
      "/api": json(`{"id":9007199254740993,"key":${JSON.stringify(KEY)}}`),
    });
    await creel.crawl(
      "captured",
      `start: [{ url: "${site.url}/", capture: true }], ${FAST}, headers: { "x-a": secret("KEY"), "x-b": secret("PIN") },
    handlers: { parse(page, { emit }) { emit("call", page.captured[0]); } }`,
    );
    expect((await creel.records("captured"))[0].data).toMatchObject({
      url: `${site.url}/api?a=*secret.KEY*&b=*secret.PIN*`,
      json: { id: "9007199254740993", key: "*secret.KEY*" },
    });
  });
});
