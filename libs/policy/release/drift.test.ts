import { expect, test } from "vitest";
import { fieldDrift, fieldsOf } from "./drift.ts";
import { endingAt } from "./login-walls.ts";
import { LookAlikes } from "./look-alikes.ts";

const product = (n) => ({
  sku: `A-${n}`,
  url: `https://shop.example/p/${n}`,
  name: `Kettle ${n}`,
  price: 10 + n,
  brand: n % 10 ? "Norr" : null,
  sale: n % 3 ? null : 5,
  stock: `${n % 4} left`,
  size: { cm: 20 + n },
});

function failures(change, { count = 60, leftOut = [], make = product, hasNewCode = false } = {}) {
  const now = Array.from({ length: count }, (_, n) => ({
    id: `A-${n}`,
    before: fieldsOf(make(n), leftOut),
    after: fieldsOf(JSON.parse(JSON.stringify({ ...make(n), ...change(make(n), n) })), leftOut),
  }));
  const released = now.map(({ before }) => before);
  const alikes = new LookAlikes("product", released, count);
  for (const record of now) alikes.add(record);
  return [...fieldDrift({ kind: "product", now, released, hasNewCode }), ...[alikes.check() ?? []].flat()];
}

const blank = { price: null, brand: null, sale: null, stock: null, size: null };
const bare = (n) => ({ sku: `A-${n}`, price: 10 + n });

test.each([
  ["a nullable field is null everywhere", () => ({ brand: null }), {}, "product.drift.brand"],
  ["a field is empty text in most", (_, n) => n < 35 && { name: "" }, {}, "product.drift.name"],
  ["new code finds nothing for a field", () => ({ brand: null }), { hasNewCode: true }, "product.drift.brand"],
  ["prices are 100 times larger", ({ price }) => ({ price: price * 100 }), {}, "product.drift.price"],
  ["most prices are zero", (_, n) => n < 40 && { price: 0 }, {}, "product.drift.price"],
  ["a nested number is a tenth", ({ size }) => ({ size: { cm: size.cm / 10 } }), {}, "product.drift.size.cm"],
  ["three show one notice", (_, n) => n < 3 && { ...blank, name: `Wartung um 10:0${n}` }, {}, "product.alike"],
  ["a third of bare records lose their values", (_, n) => n < 20 && { price: null }, { make: bare }, "product.alike"],
])("a run is held where %s", (_, change, options, name) => {
  expect(failures(change, options).map((check) => check.name)).toEqual([name]);
});

test.each([
  ["all prices are halved", ({ price }) => ({ price: price / 2 }), {}],
  ["everything costs the same", () => ({ price: 19.99 }), {}],
  ["a third sell out", (_, n) => n < 20 && { price: null, stock: "Sold out" }, {}],
  ["a few bare records sell out", (_, n) => n < 8 && { price: null }, { make: bare }],
  ["a sale ends", () => ({ sale: null }), {}],
  ["new code drops a field", () => ({ brand: undefined }), { hasNewCode: true }],
  ["the field is left out", () => ({ size: null }), { leftOut: ["size"] }],
  ["there are too few records to tell", () => ({ brand: null }), { count: 19 }],
])("a run passes where %s", (_, change, options) => {
  expect(failures(change, options)).toEqual([]);
});

test("a held run says what differs, with examples", () => {
  expect(failures(() => ({ brand: null }))).toEqual([
    {
      name: "product.drift.brand",
      passed: false,
      detail: '"brand" had a value in 90% of the released product records, and now has one in 0%',
      examples: ['A-1: "Norr" → null', 'A-2: "Norr" → null', 'A-3: "Norr" → null'],
    },
  ]);
});

test.each([
  [2, 0, undefined],
  [5, 0, "login"],
  [31, 0, "blocked"],
  [31, 30, "login"],
])("of 60 requests, %i at one login form, %i of them known, end as %s", (requests, accepted, cause) => {
  expect(endingAt({ form: "/login", requests, accepted }, 60)?.cause).toBe(cause);
});
