import { randomBytes } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import zlib from "node:zlib";
import { describe, expect, test, vi } from "vitest";
import { httpClient } from "../testing/client.ts";
import { drip, serve, serveRaw, until } from "../testing/servers.ts";

const OK = "HTTP/1.1 200 OK\r\n";
const HI = "Content-Length: 2\r\n\r\nhi";

describe.each([
  ["at once", serveRaw],
  [
    "byte by byte",
    (answer) =>
      serveRaw(async (socket) => {
        for (const character of answer) await nextTurn(socket.write(character, "latin1"));
      }),
  ],
])("a head that browsers read, sent %s", (_, serveAnswer) => {
  test.each([
    ["interim heads", `HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 102\r\nA: 0\r\n\r\n${OK}A: 1\r\n${HI}`, { a: "1" }],
    ["bare line feeds", "HTTP/1.1 200 OK\nA: 1\nContent-Length: 2\n\nhi", { a: "1" }],
    ["a folded line", `${OK}A: 1\r\n\t2\r\n${HI}`, { a: "1 2" }],
    ["junk lines", `${OK}Warning in line 3\r\nB C: 2\r\nA : 1\r\n${HI}`, { a: "1" }],
    ["a control character", `${OK}A: 1\x012\r\n${HI}`, { a: "1 2" }],
    ["its length twice", `${OK}content-length: 2\r\n${HI}`, { "content-length": "2" }],
    ["a length and chunks", `${OK}Content-Length: 9\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n`, {}],
    ["its location twice", `${OK}Location: /a\r\nLocation: /a\r\n${HI}`, { location: "/a" }],
    ["Latin-1", `${OK}Location: /caf\xe9\r\nA: caf\xe9\r\n${HI}`, { location: "/caf%E9", a: "café" }],
    ["names that objects have", `${OK}Constructor: 1\r\n__proto__: 2\r\n${HI}`, { constructor: "1" }],
  ])("may have %s", async (_, answer, headers) => {
    const { url, sockets } = await serveAnswer(answer);
    const { fetch } = httpClient();
    for (const _connection of ["new", "kept"]) {
      expect(await fetch(url)).toMatchObject({ status: 200, headers, body: Buffer.from("hi") });
    }
    expect(sockets).toHaveLength(1);
  });
});

test.each([
  ["is not HTTP", "SSH-2.0-OpenSSH\r\n", "HTTP/1.1 protocol"],
  ["has two lengths", `${OK}Content-Length: 1\r\n${HI}`, "127.0.0.1"],
  ["has a bad chunk", `${OK}Transfer-Encoding: chunked\r\n\r\n2\r\nhi\r\nzz\r\n`, "cut short"],
  ["has a status below 100", `HTTP/1.1 099 Odd\r\n${HI}`, "127.0.0.1"],
  ["has too large a head", `${OK}A: ${"x".repeat(300_000)}`, "256 KiB"],
])("an answer that %s is broken", async (_, answer, cause) => {
  const { url } = await serveRaw(answer);
  expect(await httpClient().fault(url)).toMatchObject({ kind: "broken", message: expect.stringContaining(cause) });
});

test("a head may be as large as Chrome allows", async () => {
  const { url } = await serveRaw(`${OK}A: ${"x".repeat(260_000)}\r\n${HI}`);
  expect((await httpClient().fetch(url)).headers.a).toHaveLength(260_000);
});

test("a body that looks like a head is left alone", async () => {
  const body = "HTTP/1.1 100 Continue\n\n";
  const { url, sockets } = await serveRaw(`${OK}Content-Length: ${body.length}\r\n\r\n`);
  const onHead = () => sockets[0].write(body) && { keep: "whole", maxBytes: 100 };
  expect(await httpClient().text(url, { onHead })).toBe(body);
});

test("endless interim heads count as silence", async () => {
  const { url } = await serveRaw((socket) => drip(socket, "HTTP/1.1 102 Processing\r\n\r\n", 5));
  expect(await httpClient({ silenceTimeoutMs: 100 }).fault(url)).toMatchObject({ kind: "timeout" });
});

test("a body of unknown length ends with a close, but not with a reset", async () => {
  const { url, sockets } = await serveRaw("HTTP/1.0 200 OK\r\n\r\nhi");
  const { text, fault } = httpClient();
  const plan = { keep: "whole", maxBytes: 9 };
  expect(await text(url, { onHead: () => sockets[0].end() && plan })).toBe("hi");
  expect(await fault(url, { onHead: () => sockets[1].resetAndDestroy() && plan })).toMatchObject({ kind: "broken" });
});

test.each([
  ["a length", (wire) => `Content-Length: ${wire.length}\r\n\r\n${wire}`],
  ["chunks", (wire) => `Transfer-Encoding: chunked\r\n\r\n${wire.length.toString(16)}\r\n${wire}\r\n0\r\n\r\n`],
  ["no length", (wire) => `\r\n${wire}`],
])("a body with %s is whole though the server closes while we hold back", async (_, frame) => {
  const { fetch } = httpClient();
  // Sizes around that of our buffer, so that some pause on their very last chunk.
  for (let size = 250_000; size < 600_000; size += 25_000) {
    const wire = zlib.gzipSync(randomBytes(size), { level: 0 }).toString("latin1");
    const { url } = await serveRaw((socket) => socket.end(`${OK}Content-Encoding: gzip\r\n${frame(wire)}`, "latin1"));
    const { body } = await fetch(url, { plan: { keep: "file", maxBytes: size } });
    await body.discard();
    expect(body.size).toBe(size);
  }
});

test("bytes past the stated length do not become the next answer", async () => {
  const { url } = await serveRaw(`${OK}${HI}${OK}Content-Length: 4\r\n\r\nevil`);
  const { text } = httpClient();
  expect([await text(url), await text(url)]).toEqual(["hi", "hi"]);
});

test("a kept connection that the server has closed is replaced before onSend", async () => {
  const { url, sockets, requests } = await serve("http", (_, response) => response.end("page"));
  const { text } = httpClient();
  await text(url);
  // From a timer, the close and the request meet in the same turn of the event loop.
  await new Promise((resolve) => setTimeout(resolve));
  sockets[0].destroy();
  const onSend = vi.fn();
  expect(await text(url, { onSend })).toBe("page");
  expect([onSend.mock.calls.length, requests.length]).toEqual([1, 2]);
});

test("a connection is closed before the time that its server names", async () => {
  const server = await serveRaw(`${OK}Keep-Alive: timeout=1\r\n${HI}`);
  await httpClient().fetch(server.url);
  await until(() => server.openSockets() === 0);
});
