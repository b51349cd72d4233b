import { expect, test } from "vitest";
import { free } from "./free.ts";

test("large memory is given back at once, and what small Buffers share is left alone", () => {
  const [large, small] = [Buffer.alloc(50e6), Buffer.from("kept")];
  const before = process.memoryUsage().arrayBuffers;
  free([large.subarray(10), large, small, null]);
  expect(before - process.memoryUsage().arrayBuffers).toBeGreaterThan(40e6);
  expect([large.length, String(small)]).toEqual([0, "kept"]);
});
