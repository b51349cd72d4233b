import { describe, expect, test, vi } from "vitest";
import { httpClient, namesFrom } from "../testing/client.ts";
import { startSocksProxy } from "../testing/proxy.ts";
import { serve, serveRaw, stoppedServer, until } from "../testing/servers.ts";

const page = (_, response) => response.end("page");
const spelt = ({ port }, scheme, credentials = "") => `${scheme}://${credentials}127.0.0.1:${port}`;

describe.each(["http", "https", "h2"])("through SOCKS5 to a site over %s", (protocol) => {
  test.each([
    ["socks5", "127.0.0.1"],
    ["socks5h", "site.test"],
  ])("%s asks for %s, logs in, and keeps the connection", async (scheme, host) => {
    const [site, proxy] = await Promise.all([serve(protocol, page), startSocksProxy({ credentials: "ann:sé/c:%" })]);
    const { text } = httpClient();
    const proxies = [spelt(proxy, scheme, "ann:sé%2Fc:%@")];
    const url = `${site.url.replace("127.0.0.1", "site.test")}/a?b`;
    for (const _connection of ["new", "kept"]) expect(await text(url, { proxies })).toBe("page");
    expect(proxy.asked).toEqual([`${host}:${site.port}`]);
    expect(site.requests[0].url).toBe("/a?b");
    expect(site.requests[0].rawHeaders.join()).not.toMatch(/authorization/i);
  });
});

test.each(["socks5", "socks5h"])("the guard applies to a site behind %s", async (scheme) => {
  const [site, proxy] = await Promise.all([serve("http", page), startSocksProxy()]);
  const { fault } = httpClient({ allowNetworks: [] });
  for (const host of ["127.0.0.1", "localhost", "site.test"]) {
    const url = `http://${host}:${site.port}`;
    expect(await fault(url, { proxies: [spelt(proxy, scheme)] })).toMatchObject({ kind: "address" });
  }
  expect(proxy.sockets).toEqual([]);
});

test("only socks5h reaches a name that is unknown here, and nobody is asked about an onion's", async () => {
  const [{ port }, proxy] = await Promise.all([serve("http", page), startSocksProxy()]);
  const nowhere = vi.fn(async () => []);
  const { fault, text } = httpClient({ names: namesFrom(nowhere) });
  const proxies = [spelt(proxy, "socks5h")];
  expect(await fault(`http://far.test:${port}`, { proxies: [proxy.url] })).toMatchObject({ kind: "dns" });
  for (const host of ["far.test", "far.onion"]) expect(await text(`http://${host}:${port}`, { proxies })).toBe("page");
  expect(nowhere).not.toHaveBeenCalledWith("far.onion");
  expect(await fault(`http://${"a.".repeat(200)}test:${port}`, { proxies })).toMatchObject({ kind: "dns" });
});

test("a proxy that refuses the login or is no SOCKS5 is passed over, but a site that is down is not its fault", async () => {
  const [site, strict, open] = await Promise.all([
    serve("http", page),
    startSocksProxy({ credentials: "a:b" }),
    startSocksProxy(),
  ]);
  const { fault, text } = httpClient();
  const other = await serveRaw("HTTP/1.1 400 Bad Request\r\n\r\n");
  for (const [bad, why] of [
    [spelt(strict, "socks5", "ann:secret@"), "another user name or password"],
    [strict.url, "another user name or password"],
    [spelt(other, "socks5"), "does not speak SOCKS5"],
  ]) {
    const { kind, message } = await fault(site.url, { proxies: [bad] });
    expect([kind, message]).toEqual(["proxy", expect.stringContaining(why)]);
    expect(message).not.toContain("secret");
    expect(await httpClient().text(site.url, { proxies: [bad, open.url] })).toBe("page");
  }
  const down = await fault((await stoppedServer()).url, { proxies: [open.url] });
  expect(down).toMatchObject({ kind: "connect", message: expect.stringContaining("ConnectionRefused") });
  expect(await text(site.url, { proxies: [open.url] })).toBe("page");
});

test("a silent proxy is left at the limit to connect", async () => {
  const proxy = await serveRaw(() => {});
  const proxies = [spelt(proxy, "socks5h")];
  const { message } = await httpClient({ connectTimeoutMs: 300 }).fault("http://site.test/", { proxies });
  expect(message).toContain("0.3 s");
  await until(() => proxy.openSockets() === 0);
});
