import fc from "fast-check";
import { expect, test } from "vitest";
import { cookieBytes, cookieText } from "./cookie-bytes.ts";

test("any bytes come back as they were, and UTF-8 reads as its text", () => {
  const samples = fc.oneof(fc.uint8Array(), fc.constantFrom(Buffer.from("a=\uf7a0"), Buffer.from("a=é")));
  const property = fc.property(samples, (bytes) => cookieBytes(cookieText(Buffer.from(bytes))).equals(bytes));
  fc.assert(property, { seed: 1 });
  expect(cookieText(Buffer.from("town=Łódź"))).toBe("town=Łódź");
});
