import { expect, test } from "vitest";
import { abridged } from "./auditing.ts";

test("an entry's details stay small, storable and free of passwords, whatever the request held", () => {
  const urls = Array.from({ length: 5000 }, (_, index) => `https://me:hunter2@shop.example/${index}@2x`);
  const details = abridged({ urls, reason: "\0".repeat(1e6), data: { deep: { deeper: 1 } }, rate: 0.5 });
  expect(details).toMatchObject({ data: { deep: "…" }, rate: 0.5 });
  expect([details.urls[0], details.urls.at(-1)]).toEqual(["https://shop.example/0@2x", "4980 more"]);
  expect(details.reason).not.toContain("\0");
  expect(JSON.stringify(details).length).toBeLessThan(2000);
});
