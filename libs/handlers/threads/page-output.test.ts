import { expect, test } from "vitest";
import { z } from "zod";
import { Page } from "../../extract/page/page.ts";
import type { RequestDetails } from "../../model/request.ts";
import { LENT_SECRETS, secret } from "../../model/secrets.ts";
import { PageOutput } from "./page-output.ts";
import type { RequestTemplate } from "./request-template.ts";

function resultOf(records: object, ...emitted: [kind: string, data: object][]) {
  const page = new Page({
    url: "http://shop.test/",
    status: 200,
    headers: {},
    fetchedAt: new Date(),
    bytes: Buffer.alloc(0),
  });
  const output = new PageOutput({ name: "shop", records } as never, page, { handler: "parse" });
  for (const [kind, data] of emitted) output.emit(kind, data);
  return output.finish();
}

test("a near miss of a declared kind is rejected, and other kinds are not", () => {
  const kinds = ["prodcut", "product", "products", "review", "file"];
  const { records, rejections } = resultOf(
    { product: {}, products: {}, files: {} },
    ...kinds.map((kind) => [kind, { id: 1 }]),
  );
  expect(records.map(({ kind }) => kind)).toEqual(kinds.slice(1));
  expect(rejections).toMatchObject([{ kind: "prodcut", reason: expect.stringContaining('Did you mean "product"?') }]);
});

test("the fields that a schema strips are counted by name, once a record", () => {
  const schema = z.object({
    id: z.number(),
    seller: z.object({ name: z.string() }).nullable(),
    offers: z.array(z.object({ price: z.number() })),
    either: z.union([z.string(), z.object({ a: z.number() })]),
    loose: z.looseObject({}),
    renamed: z.object({ old: z.number() }).transform(({ old }) => ({ new: old })),
    at: z.date(),
  });
  const data = {
    ...{ id: 1, colour: "red", unset: undefined, at: new Date(), seller: { name: "Ada", phone: "1" } },
    offers: [1, 2].map((price) => ({ price, currency: "EUR" })),
    ...{ either: { a: 1, b: 2 }, loose: { any: 1 }, renamed: { old: 1, lost: 2 } },
  };
  const { counts } = resultOf(
    { product: { schema } },
    ["product", data],
    ["product", { ...data, id: 2, seller: null }],
    ["product", { colour: "" }],
  );
  expect(counts).toEqual({
    "stripped.product.colour": 2,
    "stripped.product.seller.phone": 1,
    "stripped.product.offers.currency": 2,
    "stripped.product.either.b": 2,
    "stripped.product.renamed.lost": 2,
  });
});

test("a form keeps its secrets as markers, and may send an echoed one back to its site only", () => {
  const html = `<form method=post enctype=multipart/form-data><input type=hidden name=user value="*secret.USER*">`;
  const headers = { "content-type": "text/html; charset=koi8-r", [LENT_SECRETS]: "USER" };
  const page = new Page({
    url: "http://shop.test/",
    status: 200,
    headers,
    fetchedAt: new Date(),
    bytes: Buffer.from(html),
  });
  const detailsOf = (action: string) => {
    const sent: RequestDetails[] = [];
    const links = { to: (_: string, { details }: RequestTemplate) => (sent.push(details) ? "invalid" : "") };
    const source = { name: "shop", handlers: { parse() {} }, engine: "http", engines: {}, links };
    const output = new PageOutput(source as never, page, { handler: "parse" });
    output.follow(page.form("form", { word: secret("WORD") }, { action }), { headers: { "x-own": "1" } });
    return sent[0];
  };
  expect(detailsOf("/in")).toMatchObject({
    secrets: ["USER", "WORD"],
    charset: "KOI8-R",
    headers: { origin: "http://shop.test", "x-own": "1" },
    body: expect.stringContaining('name="word"\r\n\r\n*secret.WORD*\r\n'),
  });
  expect(detailsOf("http://other.test/")?.secrets).toEqual(["WORD"]);
});
