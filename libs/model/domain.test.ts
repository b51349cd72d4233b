import { expect, test } from "vitest";
import { domainOf } from "./domain.ts";

test.each([
  ["https://www.shop.example.co.uk:8443/", "example.co.uk"],
  ["https://a.github.io/", "a.github.io"],
  ["https://example.com./", "example.com"],
  ["http://127.0.0.2:8000/", "127.0.0.2"],
  ["http://[::1]/", "[::1]"],
  ["http://localhost/", "localhost"],
])("%s draws on the budget of %s", (url, domain) => {
  expect(domainOf(new URL(url))).toBe(domain);
});
