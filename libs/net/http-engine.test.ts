import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import net from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parseNetworks } from "./address-guard.ts";
import { IDENTITY, makeIdentity } from "./testing/certificates.ts";
import { httpClient, namesFrom } from "./testing/client.ts";
import { listen, serve, serveRaw, until } from "./testing/servers.ts";

const page = (_, response) => response.end("page");

describe("the address guard", () => {
  test.each(["127.0.0.1", "localhost", "a.localhost", "site.test", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])(
    "refuses %s unless its network is allowed",
    async (host) => {
      const { port, sockets } = await serve("http", page);
      const url = `http://${host}:${port}/`;
      expect(await httpClient({ allowNetworks: parseNetworks("127.0.0.2") }).fault(url)).toMatchObject({
        kind: "address",
      });
      expect(sockets).toEqual([]);
      expect(await httpClient().text(url)).toBe("page");
    },
  );

  test("names the host, the address and the setting", async () => {
    const { port } = await serve("http", page);
    const { message } = await httpClient({ allowNetworks: [] }).fault(`http://site.test:${port}/`);
    expect(message).toMatch(/site\.test.*127\.0\.0\.1.*CREEL_ALLOW_NETWORKS/);
  });

  test("never tries a refused address of a host that has an allowed one too", async () => {
    const { port, sockets } = await serve("http", page);
    const names = namesFrom(async () => ["127.0.0.1", "127.0.0.2"]);
    const { fault } = httpClient({ names, allowNetworks: parseNetworks("127.0.0.2") });
    expect(await fault(`http://site.test:${port}/`)).toMatchObject({ kind: "connect" });
    expect(sockets).toEqual([]);
  });
});

describe("names", () => {
  test("are looked up once for many connections, and the addresses are tried in turn", async () => {
    const { port, sockets } = await serve("http", page);
    const lookUp = vi.fn(async () => ["127.0.0.2", "127.0.0.1"]);
    const { fetch } = httpClient({ names: namesFrom(lookUp), allowNetworks: parseNetworks("127.0.0.0/8") });
    for (const count of [2, 4])
      await Promise.all(Array.from({ length: count }, () => fetch(`http://site.test:${port}`)));
    expect(sockets).toHaveLength(4);
    expect(lookUp).toHaveBeenCalledOnce();
  });

  test.each([
    ["do not exist", async () => [], "dns"],
    ["meet a failing resolver", () => Promise.reject(new Error("SERVFAIL")), "connect"],
    ["get no answer", () => new Promise(() => {}), "connect"],
  ])("that %s are a fault", async (_, lookUp, kind) => {
    const { fault } = httpClient({ names: namesFrom(lookUp), connectTimeoutMs: 50 });
    expect(await fault("http://site.test/")).toMatchObject({ kind, message: expect.stringContaining("site.test") });
  });

  test("that failed are soon asked for again", async () => {
    const { port } = await serve("http", page);
    const lookUp = vi.fn().mockResolvedValueOnce([]).mockResolvedValue(["127.0.0.1"]);
    const { fault, text } = httpClient({ names: namesFrom(lookUp) });
    await fault(`http://site.test:${port}`);
    expect(await vi.waitFor(() => text(`http://site.test:${port}`), { timeout: 30_000 })).toBe("page");
  });

  test("do not hold up a request that is aborted or out of time", async () => {
    const { fault } = httpClient({ names: namesFrom(() => new Promise(() => {})), connectTimeoutMs: 120_000 });
    expect(await fault("http://site.test/", { signal: AbortSignal.timeout(10) })).toMatchObject({
      name: "TimeoutError",
    });
    expect(await fault("http://site.test/", { timeoutMs: 10 })).toMatchObject({ kind: "timeout" });
  });
});

describe("TLS", () => {
  test("refuses a certificate from an unknown authority", async () => {
    const { url, requests } = await serve("https", page);
    expect(await httpClient({ ca: undefined }).fault(url)).toMatchObject({ kind: "certificate" });
    expect(requests).toEqual([]);
  });

  test("says when an intermediate certificate is missing, and what it advises works", async () => {
    const intermediate = makeIdentity("DNS:authority.test", IDENTITY);
    const { url } = await serve("https", (_, response) => response.end("page"), makeIdentity(undefined, intermediate));
    expect((await httpClient().fault(url)).message).toMatch(/intermediate certificate.*NODE_EXTRA_CA_CERTS/);
    expect(await httpClient({ ca: IDENTITY.cert + intermediate.cert }).text(url)).toBe("page");
  });

  test("refuses a certificate for another host, also the second time", async () => {
    const identity = makeIdentity("DNS:site.test");
    const { url, port } = await serve("https", page, identity);
    const { fault, text } = httpClient({ ca: identity.cert });
    expect(await text(`https://site.test:${port}`)).toBe("page");
    for (const other of [url, url, `https://localhost:${port}`]) {
      expect(await fault(other)).toMatchObject({ kind: "certificate" });
    }
  });

  test("names the host in the handshake, and resumes the session on a later connection", async () => {
    const { port } = await serve("https", ({ socket }, response) => {
      response.setHeader("connection", "close").end(socket.isSessionReused() ? "resumed" : socket.servername);
    });
    const { text } = httpClient();
    const url = `https://site.test:${port}`;
    expect([await text(url), await text(url)]).toEqual(["site.test", "resumed"]);
  });

  test("gives up on a handshake that is not answered, and closes its socket", async () => {
    const server = await listen(
      net.createServer((socket) => socket.resume()),
      "https",
    );
    expect(await httpClient({ connectTimeoutMs: 100 }).fault(server.url)).toMatchObject({
      kind: "connect",
      message: expect.stringContaining("0.1 s"),
    });
    await until(() => server.openSockets() === 0);
  });

  test("says so when the server does not speak it", async () => {
    const { port } = await serveRaw("HTTP/1.1 400 Bad Request\r\n\r\n");
    expect(await httpClient().fault(`https://127.0.0.1:${port}`)).toMatchObject({
      kind: "connect",
      message: expect.stringMatching(/TLS failed: [\w ]+$/),
    });
  });

  test("trusts NODE_EXTRA_CA_CERTS, and idle connections do not keep a process alive", async () => {
    const servers = await Promise.all([serve("https", page), serve("h2", page)]);
    const folder = await mkdtemp(join(tmpdir(), "creel-ca-"));
    onTestFinished(() => rm(folder, { recursive: true }));
    const env = { ...process.env, NODE_EXTRA_CA_CERTS: join(folder, "ca.pem") };
    await writeFile(env.NODE_EXTRA_CA_CERTS, IDENTITY.cert);
    const script = `
      import { HttpEngine } from "${new URL("http-engine.ts", import.meta.url)}";
      const engine = new HttpEngine({ allowNetworks: [] });
      for (const url of process.argv.slice(1)) {
        const { body } = await engine.fetch({
          url, method: "GET", headers: {}, proxies: [], trusted: true, timeoutMs: 60000,
          signal: new AbortController().signal, onSend() {}, onHead: () => ({ keep: "whole", maxBytes: 9 }),
        });
        console.log(String(body));
      }`;
    const args = ["--import=tsx", "--input-type=module", "--eval", script, ...servers.map(({ url }) => url)];
    const { stdout } = await promisify(execFile)(process.execPath, args, { env, timeout: 25_000 });
    expect(stdout).toBe("page\npage\n");
  });
});

describe.each(["http", "h2"])("request headers over %s", (protocol) => {
  test("may be pasted from a browser, with those that belong to a connection", async () => {
    const { url, requests } = await serve(protocol, page);
    const ignored = { "content-length": "9", "proxy-authorization": "secret", te: "gzip", upgrade: "h2c" };
    await httpClient().fetch(url, { headers: { ...ignored, connection: "keep-alive", host: "shop.test", a: " 1 " } });
    const [{ headers }] = requests;
    expect([headers.host ?? headers[":authority"], headers.a]).toEqual(["shop.test", "1"]);
    expect(Object.keys(ignored).filter((name) => name in headers)).toEqual([]);
  });

  test("carry the credentials of a URL", async () => {
    const { url, requests } = await serve(protocol, page);
    await httpClient().fetch(url.replace("//", "//ann:p%40ss@"));
    expect(requests[0].headers.authorization).toBe(`Basic ${btoa("ann:p@ss")}`);
  });
});
