import { expect, test } from "vitest";
import { customEngine } from "./custom-engine.ts";
import { clientOver } from "./testing/client.ts";

const URL = "http://site.test/";
const answering = (answer) => clientOver((http) => customEngine("own", { fetch: async () => answer }, http))();

test.each([
  [undefined, "it gave no { status, headers, body }"],
  [{ status: "200", headers: {}, body: "" }, "status: "],
  [{ status: 200, headers: new Headers({ "content-type": "text/html" }), body: "" }, "Object.fromEntries(headers)"],
  [{ status: 200, headers: { age: 5 }, body: "" }, "headers.age: expected text"],
  [{ status: 200, headers: {}, body: { name: "Kettle" } }, "body: expected text, bytes or a stream"],
])("the answer %j is refused, with what is wrong", async (answer, cause) => {
  expect((await answering(answer).fault(URL)).message).toContain(cause);
});

test("an answer may have no body, as fetch gives for a 204", async () => {
  expect(await answering({ status: 204, headers: {}, body: null }).text(URL)).toBe("");
});

test("an engine gets the proxy only if it supports one, and only for a site that passes the guard", async () => {
  const fetch = async ({ proxy }) => ({ status: 200, headers: {}, body: proxy });
  const clientOf = (supportsProxy) => clientOver((http) => customEngine("own", { fetch, supportsProxy }, http));
  const proxies = ["socks5h://me:secret@proxy.test"];
  expect(await clientOf(true)().text(URL, { proxies })).toBe(proxies[0]);
  expect(await clientOf(true)({ allowNetworks: [] }).fault(URL, { proxies })).toMatchObject({ kind: "address" });
  expect((await clientOf(false)().fault(URL, { proxies })).message).toContain("pass by the proxy proxy.test.");
});
