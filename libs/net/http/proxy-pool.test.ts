import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parseNetworks } from "../address-guard.ts";
import { makeIdentity } from "../testing/certificates.ts";
import { httpClient, namesFrom } from "../testing/client.ts";
import { startProxy } from "../testing/proxy.ts";
import { serve, serveRaw, stoppedServer, until } from "../testing/servers.ts";
import { ProxyPool } from "./proxy-pool.ts";

const page = (_, response) => response.end("page");
const withCredentials = ({ url }, credentials) => url.replace("//", `//${credentials}@`);

describe.each(["http", "https", "h2"])("to a site over %s", (protocol) => {
  test.each([false, true])("a proxy gets its credentials, and the site does not (TLS: %s)", async (secure) => {
    const site = await serve(protocol, page);
    const proxy = await startProxy({ secure, credentials: "ann:sé/cret%" });
    const { text } = httpClient();
    const proxies = [withCredentials(proxy, "ann:sé%2Fcret%")];
    for (const _connection of ["new", "kept"]) expect(await text(`${site.url}/a?b`, { proxies })).toBe("page");
    expect(proxy.asked[0]).toBe(protocol === "http" ? `GET ${site.url}/a?b` : `CONNECT 127.0.0.1:${site.port}`);
    expect(site.requests.flatMap(({ rawHeaders }) => rawHeaders).join()).not.toMatch(/authorization/i);
    expect(proxy.sockets).toHaveLength(1);
  });

  test("the guard applies to the site, and not to the proxy", async () => {
    const [site, proxy] = await Promise.all([serve(protocol, page), startProxy()]);
    const { fault, text } = httpClient({ allowNetworks: [] });
    const proxies = [proxy.url];
    expect(await text(site.url, { proxies, trusted: true })).toBe("page");
    for (const host of ["127.0.0.1", "localhost", "site.test"]) {
      expect(await fault(site.url.replace("127.0.0.1", host), { proxies })).toMatchObject({ kind: "address" });
    }
    expect(proxy.asked).toHaveLength(1);
  });

  test("a name that does not resolve here is left to the proxy", async () => {
    const [site, proxy] = await Promise.all([serve(protocol, page), startProxy()]);
    const { text } = httpClient({ allowNetworks: [], names: namesFrom(async () => []) });
    expect(await text(site.url.replace("127.0.0.1", "site.test"), { proxies: [proxy.url] })).toBe("page");
  });

  test("requests take turns over the proxies, and pass over a dead one within the call", async () => {
    const site = await serve(protocol, (request, response) => response.end(String(request.socket.remotePort)));
    const [first, second] = await Promise.all([startProxy(), startProxy()]);
    const proxies = [(await stoppedServer()).url, first.url, second.url];
    const { text } = httpClient();
    const onSend = vi.fn();
    const ports = [];
    while (ports.length < 6) ports.push(await text(site.url, { proxies, onSend }));
    expect(onSend).toHaveBeenCalledTimes(6);
    if (protocol === "http") return expect([first.asked.length, second.asked.length]).toEqual([3, 3]);
    const [a, b, ...later] = ports;
    expect([a === b, later]).toEqual([false, [a, b, a, b]]);
  });

  test("with no proxy alive nothing goes direct, and the first to return is used at once", async () => {
    const site = await serve(protocol, page);
    const dead = await stoppedServer();
    const { fault, text } = httpClient();
    const proxies = [withCredentials(dead, "ann:secret")];
    const { kind, message } = await fault(site.url, { proxies });
    expect([kind, message.includes(`127.0.0.1:${dead.port}`), message.includes("secret")]).toEqual([
      "proxy",
      true,
      false,
    ]);
    expect(site.sockets).toEqual([]);
    await startProxy({ port: dead.port });
    expect(await text(site.url, { proxies })).toBe("page");
  });

  test("a 407 is the proxy's fault, and rests it", async () => {
    freezeClock();
    const [site, strict, open] = await Promise.all([
      serve(protocol, page),
      startProxy({ credentials: "a:b" }),
      startProxy(),
    ]);
    const { fault, text } = httpClient();
    const wrong = withCredentials(strict, "ann:secret");
    const onHead = vi.fn();
    const { kind, message } = await fault(site.url, { proxies: [wrong], onHead });
    expect([kind, message.includes("407"), message.includes("secret")]).toEqual(["proxy", true, false]);
    expect(onHead).not.toHaveBeenCalled();
    for (let count = 0; count < 3; count++) await text(site.url, { proxies: [wrong, open.url] });
    expect(strict.asked).toHaveLength(1);
  });
});

test("a 407 moves a request to the next proxy only if it was not sent", async () => {
  const [plain, secure] = await Promise.all([serve("http", page), serve("https", page)]);
  const proxies = [(await startProxy({ credentials: "a:b" })).url, (await startProxy()).url];
  expect(await httpClient().text(secure.url, { proxies })).toBe("page");
  expect(await httpClient().fault(plain.url, { proxies })).toMatchObject({ kind: "proxy" });
  expect(plain.requests).toEqual([]);
});

test("a site that is down, refuses or has a bad certificate counts against no proxy", async () => {
  const [first, second] = await Promise.all([startProxy(), startProxy()]);
  const refusing = await serve("http", (_, response) => response.writeHead(403).end());
  const impostor = await serve("https", page, makeIdentity());
  const down = `https://127.0.0.1:${(await stoppedServer()).port}`;
  const { fetch, fault } = httpClient();
  const proxies = [first.url, second.url];
  for (const [outcome, expected] of [
    [() => fault(down, { proxies }), { kind: "connect", message: expect.stringContaining("502") }],
    [() => fault(impostor.url, { proxies }), { kind: "certificate" }],
    [() => fetch(refusing.url, { proxies }), { status: 403 }],
  ]) {
    const before = [first.asked.length, second.asked.length];
    expect(await outcome()).toMatchObject(expected);
    expect([first.asked.length, second.asked.length]).toEqual([before[0] + 1, before[1]]);
    await outcome();
  }
});

test("a tunnel that is never granted ends at the limit to connect", async () => {
  const proxy = await serveRaw(() => {});
  const fault = await httpClient({ connectTimeoutMs: 300 }).fault("https://site.test/", { proxies: [proxy.url] });
  expect(fault.message).toContain("0.3 s");
  await until(() => proxy.openSockets() === 0);
});

test("behind a proxy every address of a name must be allowed, but one of localhost's is enough", async () => {
  const [{ port }, proxy] = await Promise.all([serve("http", page), startProxy()]);
  const names = namesFrom(async () => ["127.0.0.1", "127.0.0.2"]);
  const { fault, text } = httpClient({ names, allowNetworks: parseNetworks("127.0.0.1") });
  expect(await fault(`http://site.test:${port}`, { proxies: [proxy.url] })).toMatchObject({ kind: "address" });
  expect(await text(`http://localhost:${port}`, { proxies: [proxy.url] })).toBe("page");
});

test.each(["http://localhost:1234/secret@127.0.0.1:1", "http://ann:se#cret@127.0.0.1:1", "ann:secret@127.0.0.1:1"])(
  "the proxy URL %s is refused without being shown",
  (url) => {
    const choose = () => [...new ProxyPool().candidates([url])];
    expect(choose).toThrow("percent-encode");
    expect(choose).not.toThrow(/cret|1234/);
  },
);

test("a proxy rests twice as long after each failure, up to a limit, until it works", () => {
  freezeClock();
  const pool = new ProxyPool();
  const urls = ["http://a.test", "http://b.test"];
  const [flaky] = pool.candidates(urls);
  const secondsOfRest = () => {
    flaky.failed("is down");
    flaky.failed("is down for a second request at the same time");
    let seconds = 0;
    for (; seconds < 999 && pool.candidates(urls).next().value !== flaky; seconds++) vi.advanceTimersByTime(1000);
    return seconds;
  };
  expect(Array.from({ length: 8 }, secondsOfRest)).toEqual([2, 4, 8, 16, 32, 64, 120, 120]);
  flaky.worked();
  expect(secondsOfRest()).toBe(2);
});

function freezeClock() {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => vi.useRealTimers());
}
