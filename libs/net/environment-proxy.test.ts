import { expect, test } from "vitest";
import { environmentProxies } from "./environment-proxy.ts";

test.each([
  [{ HTTPS_PROXY: "http://a:1" }, "https://shop.test", ["http://a:1"]],
  [{ HTTPS_PROXY: "http://a:1" }, "http://shop.test", []],
  [{ HTTP_PROXY: "http://a:1" }, "https://shop.test", []],
  [{ HTTP_PROXY: "http://a:1", http_proxy: "http://b:1" }, "http://shop.test", ["http://b:1"]],
  [{ HTTP_PROXY: " me:pw@a:1\r", http_proxy: "" }, "http://shop.test", ["http://me:pw@a:1"]],
  [{ ALL_PROXY: "socks5h://a" }, "https://shop.test", ["socks5h://a"]],
  [{ all_proxy: "socks5h://a", HTTPS_PROXY: "http://b:1" }, "https://shop.test", ["http://b:1"]],
])("%j gives %s the proxies %j", (environment, url, proxies) => {
  expect(environmentProxies(environment, new URL(url))).toEqual(proxies);
});

test.each([
  ["*", "shop.test", true],
  ["shop.test", "www.shop.test", true],
  ["shop.test", "myshop.test", false],
  ["www.shop.test", "shop.test", false],
  [".shop.test", "shop.test", true],
  ["*.Shop.TEST.", "a.b.shop.test.", true],
  ["bücher.test", "bücher.test", true],
  ["a.test, b.test  c.test,", "c.test", true],
  [",,", "shop.test", false],
  ["shop.test:8080", "shop.test:8080", true],
  ["shop.test:8080", "shop.test", false],
  ["shop.test:80", "shop.test", true],
  ["10.0.0.0/8", "10.2.3.4", true],
  ["10.0.0.0/8,10.0.0.0/99,<local>", "11.2.3.4", false],
  ["3.4", "10.2.3.4", false],
  ["10.2.3.4:81", "10.2.3.4:81", true],
  ["::1", "[0:0::1]:81", true],
  ["[::1]:82", "[::1]:81", false],
  ["fd00::/8", "[fd12::1]", true],
  ["localhost", "127.0.0.1", false],
])("NO_PROXY=%s exempts %s: %s", (NO_PROXY, host, isExempt) => {
  const proxies = environmentProxies({ HTTP_PROXY: "http://a:1", NO_PROXY }, new URL(`http://${host}`));
  expect(proxies).toHaveLength(isExempt ? 0 : 1);
});
