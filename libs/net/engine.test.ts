// The contract of every engine, over each protocol. A new engine adds its rows to ENGINES.
import { createHash, randomBytes } from "node:crypto";
import { getEventListeners, once } from "node:events";
import { mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { buffer, text as textOf } from "node:stream/consumers";
import zlib from "node:zlib";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { lenient } from "../../examples/extending/lenient-engine.ts";
import { ServiceError } from "../util/errors.ts";
import { customEngine } from "./custom-engine.ts";
import { IDENTITY } from "./testing/certificates.ts";
import { clientOver, httpClient } from "./testing/client.ts";
import { startProxy, startSocksProxy } from "./testing/proxy.ts";
import { drip, flood, serve, stoppedServer, until } from "./testing/servers.ts";
import { loadTransport } from "./transport/transport-engine.ts";

// The transport trusts the system's authorities, which this variable replaces.
const authority = join(await mkdtemp(join(tmpdir(), "creel-authority-")), "cert.pem");
await writeFile(authority, IDENTITY.cert);
process.env.SSL_CERT_FILE = authority;
// No client may take this for leave to pass by the sockets that Creel opens for it.
process.env.NO_PROXY = process.env.no_proxy = "*";
afterAll(() => rm(dirname(authority), { recursive: true }));

const transportClient = clientOver(await loadTransport("chrome"));
const customClient = clientOver((http) => customEngine("lenient", lenient, http));

const ENGINES = [
  { engine: "http", protocol: "http", client: httpClient },
  { engine: "http", protocol: "https", client: httpClient },
  { engine: "http", protocol: "h2", client: httpClient },
  { engine: "transport", protocol: "https", client: transportClient },
  { engine: "transport", protocol: "h2", client: transportClient },
  { engine: "custom", protocol: "http", client: customClient },
];

const PAGE = Buffer.from("<p>A kettle, 19.50 €</p>".repeat(500));
const NOISE = randomBytes(3_000_000);
const GZIPPED_NOISE = zlib.gzipSync(NOISE);
const GZIP = { "content-encoding": "gzip" };
const NOTHING = { keep: "nothing" };
const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

describe.each(ENGINES)("the $engine engine over $protocol", ({ engine: name, protocol, client }) => {
  // Other clients have their own rules for a head, a path and a connection. docs/engines.md lists them.
  const [isOwn, isTransport, isCustom] = ["http", "transport", "custom"].map((kind) => kind === name);
  const site = (handler) => serve(protocol, handler);
  const siteOf = (body, headers = {}, status = 200) =>
    site((_, response) => response.writeHead(status, headers).end(body));

  describe("an exchange", () => {
    test("gives the status, headers, cookies and body", async () => {
      const { url } = await siteOf(PAGE, { "X-Twice": ["a", "b"], "Set-Cookie": ["a=1, 2", "b=2"] });
      const response = await client().fetch(url);
      expect(response).toMatchObject({ status: 200, setCookies: ["a=1, 2", "b=2"], wireBytes: PAGE.length });
      expect(response.headers["x-twice"]).toBe("a, b");
      expect(Object.keys(response.headers).filter((name) => !/^[a-z]/.test(name))).toEqual([]);
      expect(response.headers["set-cookie"]).toBeUndefined();
      expect(response.body.equals(PAGE)).toBe(true);
    });

    test("counts latency from onSend to the head", async () => {
      const { url } = await site((_, response) => setTimeout(() => response.end(), 30));
      const times = [];
      const note = () => times.push(performance.now());
      const { latencyMs } = await client().fetch(url, { onSend: note, onHead: () => note() && NOTHING });
      expect(latencyMs).toBeGreaterThan(20);
      expect(latencyMs).toBeLessThanOrEqual(times[1] - times[0]);
    });

    test.each([302, 404, 407, 500])("reports status %i and does nothing about it", async (status) => {
      const { url, requests } = await siteOf("why", { location: "/next" }, status);
      expect(await client().fetch(url)).toMatchObject({ status, headers: { location: "/next" } });
      expect(requests).toHaveLength(1);
    });

    test.each(["POST", "PUT", "DELETE"])("sends a %s with its body", async (method) => {
      const { url } = await site(async (request, response) => {
        response.end(`${request.method} ${request.headers["content-length"]} ${await textOf(request)}`);
      });
      expect(await client().text(url, { method, body: "né=1" })).toBe(`${method} 5 né=1`);
    });

    if (!isCustom)
      test.each([
        ["/A/../b//%2e/%7e?z='1'&a=%zz|&a", "/A/../b//%2e/%7e?z='1'&a=%zz|&a"],
        ["/a?", "/a?"],
        ["?q#part", "/?q"],
        ["#part", "/"],
        ["/é a%20", "/%C3%A9%20a%20"],
      ])("sends %s as %s", async (written, sent) => {
        const { url } = await site((request, response) => response.end(request.url));
        expect(await client().text(url + written)).toBe(sent);
      });

    test("asks as for a document, unless the caller says otherwise", async () => {
      const { url, requests } = await siteOf("");
      const headers = { accept: "a/b", "accept-encoding": "identity", "user-agent": "creel" };
      await client().fetch(url);
      await client().fetch(url, { headers });
      expect(requests[0].headers.accept).toMatch(/^text\/html,.*\*\/\*/);
      expect(requests[0].headers["accept-encoding"]).toMatch(/^gzip, deflate, br/);
      expect(requests[1].headers).toMatchObject(headers);
    });

    if (!isTransport)
      test("carries UTF-8 in headers both ways", async () => {
        const { url } = await site((request, response) =>
          response.writeHead(302, { location: request.headers.cookie }).end(),
        );
        const { headers } = await client().fetch(url, { headers: { cookie: "/naïve/日本" } });
        expect(headers.location).toBe("/naïve/日本");
      });

    if (isOwn)
      test("accepts a head of 120 KB", async () => {
        const cookies = Array.from({ length: 150 }, (_, index) => `c${index}=${"x".repeat(800)}`);
        const { url } = await siteOf("", { "set-cookie": cookies });
        expect((await client().fetch(url)).setCookies).toEqual(cookies);
      });

    test("passes over interim heads", async () => {
      const { url } = await site((_, response) => {
        response.writeEarlyHints({ link: "</a.css>; rel=preload" });
        response.writeContinue();
        response.end("page");
      });
      const response = await client().fetch(url);
      expect([response.status, response.headers.link, String(response.body)]).toEqual([200, undefined, "page"]);
    });

    test.each([
      [{ headers: { "x-key": "secret\r\nx-evil: 1" } }, "x-key"],
      [{ headers: { "x-key": "secret\0" } }, "x-key"],
      [{ headers: { "x-key: secret": "1" } }, "x-key"],
      [{ method: "GET /" }, "method"],
      [{ url: "ftp://user:secret@127.0.0.1/" }, "URL"],
      [{ proxies: ["socks4://user:secret@127.0.0.1"] }, "proxy"],
    ])("refuses to send %j", async (options, named) => {
      const { url, sockets } = await siteOf("");
      const fault = await client().fault(url, options);
      expect(fault).toMatchObject({ kind: "invalid", message: expect.stringContaining(named) });
      expect(fault.message).not.toContain("secret");
      expect(sockets).toEqual([]);
    });

    test("sends nothing if onSend throws, and keeps the connection", async () => {
      const { url, requests, sockets } = await siteOf("page");
      const { fault, text } = client();
      const stale = new Error("stale");
      const onSend = vi.fn().mockThrow(stale);
      for (const _connection of ["new", "kept"]) {
        expect(await fault(`${url}/held`, { onSend })).toBe(stale);
        expect(await text(url)).toBe("page");
      }
      expect(requests.map((request) => request.url)).toEqual(["/", "/"]);
      expect(sockets).toHaveLength(1);
    });

    test("rethrows what onHead throws", async () => {
      const { url } = await siteOf("page");
      const error = new Error("no");
      expect(await client().fault(url, { onHead: vi.fn().mockThrow(error) })).toBe(error);
    });

    if (!isCustom)
      test("does not call onSend when nothing listens", async () => {
        const { port } = await stoppedServer();
        const onSend = vi.fn();
        const url = `${protocol === "http" ? "http" : "https"}://127.0.0.1:${port}`;
        expect(await client().fault(url, { onSend })).toMatchObject({ kind: "connect" });
        expect(onSend).not.toHaveBeenCalled();
      });

    test("never sends again what a kept connection swallowed", async () => {
      const server = await site((request, response) =>
        request.url === "/" ? response.end() : server.sockets[0].destroy(),
      );
      const { fetch, fault } = client();
      const onSend = vi.fn();
      await fetch(server.url);
      expect(await fault(`${server.url}/lost`, { onSend })).toMatchObject({ kind: "broken" });
      await fetch(server.url);
      expect(server.requests.map((request) => request.url)).toEqual(["/", "/lost", "/"]);
      expect(onSend).toHaveBeenCalledOnce();
    });

    if (!isCustom)
      test.each([startProxy, startSocksProxy])("goes through a proxy, past a dead one (%#)", async (start) => {
        const [{ url }, proxy, dead] = await Promise.all([siteOf("page"), start(), stoppedServer()]);
        expect(await client().text(url, { proxies: [dead.url, proxy.url] })).toBe("page");
        expect(proxy.asked).toHaveLength(1);
      });

    test("refuses a non-public address without connecting, unless the request is trusted", async () => {
      const { url, sockets } = await siteOf("page");
      const { fault, text } = client({ allowNetworks: [] });
      expect(await fault(url)).toMatchObject({ kind: "address" });
      expect(sockets).toEqual([]);
      expect(await text(url, { trusted: true })).toBe("page");
      expect(await fault(url)).toMatchObject({ kind: "address" });
    });
  });

  describe("a body", () => {
    test("is decoded exactly once", async () => {
      const archive = zlib.gzipSync(PAGE);
      const wire = zlib.gzipSync(archive);
      expect(await client().fetch((await siteOf(wire, GZIP)).url)).toMatchObject({
        body: archive,
        wireBytes: wire.length,
      });
    });

    test.each([
      ["HEAD", 200],
      ["GET", 204],
      ["GET", 304],
    ])("is empty for %s with status %i, whatever the head says", async (method, status) => {
      const { url } = await siteOf(undefined, status === 204 ? GZIP : { ...GZIP, "content-length": 1e9 }, status);
      expect(await client().fetch(url, { method })).toMatchObject({ status, body: Buffer.alloc(0) });
    });

    test("may be empty though it is said to be compressed", async () => {
      const { url } = await siteOf(undefined, GZIP);
      expect(await client().text(url)).toBe("");
    });

    test("may be asked for the moment that the last has ended", async () => {
      const { url } = await siteOf(NOISE, { "content-length": NOISE.length });
      const { fetch } = client();
      for (let sent = 0; sent < 20; sent++) expect((await fetch(url)).body.length).toBe(NOISE.length);
    });

    test.each([
      ["with a length", { "content-length": NOISE.length }, PAGE],
      ["without a length", {}, PAGE],
      ["after a whole compressed stream", GZIP, zlib.gzipSync(PAGE)],
    ])("is broken when cut short %s", async (_, headers, start) => {
      const { url, sockets } = await site((_, response) => response.writeHead(200, headers).write(start));
      const onHead = () => sockets[0].destroy() && { keep: "whole", maxBytes: NOISE.length };
      expect(await client().fault(url, { onHead })).toMatchObject({ kind: "broken" });
    });

    describe.each([
      ["plain", NOISE, {}],
      ["of a stated length", NOISE, { "content-length": NOISE.length }],
      ["compressed", GZIPPED_NOISE, { ...GZIP, "content-length": GZIPPED_NOISE.length }],
    ])("that is %s", (_, wire, headers) => {
      test("may reach the limit but not pass it", async () => {
        const { url } = await siteOf(wire, headers);
        const { fetch, fault } = client();
        const { body } = await fetch(url, { plan: { keep: "whole", maxBytes: NOISE.length } });
        expect(body.equals(NOISE)).toBe(true);
        for (const keep of ["whole", "file"]) {
          expect(await fault(url, { plan: { keep, maxBytes: NOISE.length - 1 } })).toMatchObject({
            kind: "too-large",
            message: expect.stringContaining("2,999,999"),
          });
        }
      });

      test("can be cut to its start", async () => {
        const { url } = await siteOf(wire, headers);
        const { body } = await client().fetch(url, { plan: { keep: "start", maxBytes: 1000 } });
        expect(body).toEqual(NOISE.subarray(0, 1000));
      });

      test("can go to a file with no name, to be read again and again", async () => {
        const folder = await mkdtemp(join(tmpdir(), "creel-spool-"));
        vi.stubEnv("TMPDIR", folder);
        onTestFinished(() => vi.unstubAllEnvs() && rm(folder, { recursive: true }));
        const { url } = await siteOf(wire, headers);
        const { body } = await client().fetch(url, { plan: { keep: "file", maxBytes: NOISE.length } });
        expect(body).toMatchObject({ size: NOISE.length, sha256: sha256(NOISE) });
        expect(await readdir(folder)).toEqual([]);
        for await (const _first of body.open()) break;
        expect(sha256(await buffer(body.open()))).toBe(body.sha256);
        await body.discard();
        await expect(buffer(body.open())).rejects.toThrow(ServiceError);
      });
    });

    test("that our disk cannot take is not the page's fault", async () => {
      vi.stubEnv("TMPDIR", join(tmpdir(), "creel-no-such-folder"));
      onTestFinished(() => vi.unstubAllEnvs());
      const { url } = await siteOf(PAGE);
      expect(await client().fault(url, { plan: { keep: "file", maxBytes: 1e6 } })).toBeInstanceOf(ServiceError);
    });

    test("is refused at the head when its length is past the limit", async () => {
      const { url } = await site((_, response) => response.writeHead(200, { "content-length": 1e9 }).write("x"));
      expect(await client().fault(url)).toMatchObject({ kind: "too-large" });
    });

    test.each([
      ["plain", {}, NOISE],
      ["a bomb", GZIP, zlib.gzipSync(Buffer.alloc(10e6))],
      [
        "stray bytes after a compressed stream",
        { "content-encoding": "br" },
        Buffer.concat([zlib.brotliCompressSync(""), NOISE]),
      ],
      ["empty blocks", { "content-encoding": "deflate" }, Buffer.alloc(50_000, Buffer.from([0, 0, 0, 255, 255]))],
    ])("that never ends is stopped at the limit: %s", async (_, headers, chunk) => {
      const left = [];
      const { url } = await site((_, response) => {
        left.push(once(response, "close"));
        flood(response.writeHead(200, headers), chunk);
      });
      expect(await client().fault(url, { plan: { keep: "whole", maxBytes: 1e6 } })).toMatchObject({
        kind: "too-large",
      });
      // The transport drops its whole connection, which Node 20's HTTP/2 server can miss in the midst of a write.
      if (!(isTransport && protocol === "h2")) await left[0];
    });

    test("that is not wanted is not downloaded", async () => {
      const { url } = await site((_, response) => flood(response, NOISE));
      const { body, wireBytes } = await client().fetch(url, { plan: NOTHING });
      expect(body).toBeNull();
      expect(wireBytes).toBeLessThan(1e6);
    });

    test("that is not wanted may be undecodable, stalled or cut short", async () => {
      const { url, sockets } = await site((_, response) => response.writeHead(302, GZIP).write("junk"));
      const { fetch } = client();
      const onHead = () => sockets.at(-1).destroy() && NOTHING;
      expect(await fetch(url, { onHead })).toMatchObject({ status: 302, body: null });
      expect(await fetch(url, { plan: NOTHING })).toMatchObject({ status: 302, body: null });
    });

    test("that is small and not wanted does not cost the connection", async () => {
      const { url, sockets } = await siteOf("moved", {}, 302);
      const { fetch } = client();
      await fetch(url, { plan: NOTHING });
      await fetch(url);
      expect(sockets).toHaveLength(1);
    });
  });

  describe("waiting", () => {
    test.each([
      ["for the head", () => {}],
      ["in the body", (_, response) => response.write("start")],
      ["in a compressed body", (_, response) => response.writeHead(200, GZIP).write(GZIPPED_NOISE.subarray(0, 1e6))],
    ])("ends after silence %s", async (_, handler) => {
      const { url } = await site(handler);
      expect(await client({ silenceTimeoutMs: 100 }).fault(url)).toMatchObject({
        kind: "timeout",
        message: expect.stringContaining("silent for the limit of 0.1 s"),
      });
    });

    test("ends a slow drip at the limit for the whole exchange", async () => {
      const { url } = await site((_, response) => drip(response, "x", 5));
      expect(await client().fault(url, { timeoutMs: 150 })).toMatchObject({
        kind: "timeout",
        message: expect.stringContaining("0.15 s"),
      });
    });

    test("ends for every request that shares a signal, with one listener on it", async () => {
      const closed = vi.fn();
      const { url, requests } = await site((request, response) => {
        response.on("close", closed);
        if (request.url === "/1") response.write("start");
      });
      const { fault } = client();
      const controller = new AbortController();
      const { signal } = controller;
      const faults = Array.from({ length: 20 }, (_, index) => fault(`${url}/${index % 2}`, { signal }));
      await until(() => requests.length === 20);
      expect(getEventListeners(signal, "abort")).toHaveLength(1);
      controller.abort("enough");
      expect(new Set(await Promise.all([...faults, fault(url, { signal })]))).toEqual(new Set(["enough"]));
      expect(getEventListeners(signal, "abort")).toEqual([]);
      await until(() => closed.mock.calls.length === 20);
    });

    test("ends when the engine closes, which leaves no connection", async () => {
      const server = await site((request, response) => (request.url === "/" ? response.end() : engine.close()));
      const { engine, fetch, fault } = client();
      await Promise.all([fetch(server.url), fetch(server.url)]);
      expect(await fault(`${server.url}/last`)).toBeInstanceOf(ServiceError);
      expect(await fault(server.url)).toBeInstanceOf(ServiceError);
      await until(() => server.openSockets() === 0);
    });
  });
});
