import { expect, test } from "vitest";
import { emptyResult } from "../../model/results.ts";
import { Release, Tally } from "./tally.ts";

const whole = { kind: "product", id: "A", data: { sku: "A", name: "Kettle", reviews: ["hot", "loud"] } };
const pageOf = (key: string, records = [whole], attachments = null) => ({
  key,
  url: `https://shop.example/${key}`,
  records,
  response: { attachments },
});

function emptiedBy(pages: [ReturnType<typeof pageOf>, data: object][], isPart: boolean): string[] {
  const tally = new Tally(new Release(pages.map(([page]) => page)));
  for (const [page, given] of pages) {
    const data = JSON.stringify(given);
    tally.add(page, { ...emptyResult(), records: [{ kind: "product", id: "A", data, ...(isPart && { part: data }) }] });
  }
  return tally.emptied();
}

test("a part of a merged record answers only for its own fields", () => {
  const pagesWith = (name: string | null) => [
    [pageOf("product"), { sku: "A", name }],
    [pageOf("reviews-1"), { sku: "A", reviews: ["hot"] }],
    [pageOf("reviews-2"), { sku: "A", reviews: ["loud"] }],
  ];
  expect(emptiedBy(pagesWith("Kettle"), true)).toEqual([]);
  expect(emptiedBy(pagesWith(null), true)).toEqual(["product.name"]);
});

test("a screenshot's record is not one that a handler has lost", () => {
  const file = { kind: "file", id: "shot", data: { sha256: "abc" } };
  const emptied = (screenshot: string) =>
    emptiedBy([[pageOf("product", [whole, file], { screenshot }), whole.data]], false);
  expect(emptied("abc")).toEqual([]);
  expect(emptied("other")).toEqual(["file"]);
});
