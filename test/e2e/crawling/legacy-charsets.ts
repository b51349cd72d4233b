import { expect, test } from "vitest";
import { encodeText } from "../../../libs/util/text/encode.ts";
import { onOneSide } from "../../support/side.ts";
import { FAST } from "../../support/sources.ts";

onOneSide("embedded", "legacy charsets", (side) => {
  test("an undeclared one fails the page until it is named, and then forms and cookies go in it", async () => {
    const form = `<form method=post action=/find><input type=hidden name=in value=книги><input name=q></form>`;
    const site = await side.sites.of({
      "/": { body: encodeText(form, "windows-1251"), headers: { "set-cookie": "town=\xd3\xf4\xe0" } },
      "/find": ({ body, request: { headers } }) => ({
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ id: body, cookie: headers.cookie, origin: headers.origin }),
      }),
    });
    const fields = `start: "${site.url}/", ${FAST}, handlers: {
      parse(page, { follow }) {
        follow(page.form("form", { q: "Гоголь" }), { handler: "found" });
        follow("/find", { form: { q: "я" }, handler: "found" });
      },
      found: (page, { emit }) => emit("sent", page.json()),
    }`;
    const refused = await side.creel.crawl("charset-unnamed", fields);
    expect(await side.creel.failures(refused)).toMatchObject([{ reason: expect.stringContaining('"encoding"') }]);
    const tuned = await side.creel.api("/runs", { source: "charset-unnamed", encoding: "cp1251" });
    expect(await side.creel.ended(tuned)).toMatchObject({ state: "complete", kinds: { sent: 2 } });

    await side.creel.crawl("charset-named", `encoding: "cp1251", ${fields}`);
    const sent = (await side.creel.records("charset-named")).map(({ data }) => data);
    expect(sent.sort((first, second) => first.id.localeCompare(second.id))).toEqual([
      { id: "in=%EA%ED%E8%E3%E8&q=%C3%EE%E3%EE%EB%FC", cookie: "town=\xd3\xf4\xe0", origin: site.url },
      { id: "q=%FF", cookie: "town=\xd3\xf4\xe0" },
    ]);
  });
});
