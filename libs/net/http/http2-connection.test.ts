import { randomBytes } from "node:crypto";
import http2 from "node:http2";
import tls from "node:tls";
import zlib from "node:zlib";
import { expect, test, vi } from "vitest";
import { IDENTITY } from "../testing/certificates.ts";
import { httpClient } from "../testing/client.ts";
import { listen, serve, until } from "../testing/servers.ts";

const { NGHTTP2_NO_ERROR, NGHTTP2_CANCEL, NGHTTP2_INTERNAL_ERROR, NGHTTP2_REFUSED_STREAM } = http2.constants;

/** Answers "/" at once, and leaves every other stream to the test. The client has its session open already. */
async function connectedSite(settings = {}) {
  const streams = [];
  const server = http2
    .createSecureServer({ ...IDENTITY, settings, allowHTTP1: true })
    .on("stream", (stream, headers) => {
      stream.on("error", () => {});
      if (headers[":path"] === "/") answer(stream, "home");
      else streams.push(stream);
    });
  const site = await listen(server, "https");
  const client = httpClient();
  await client.fetch(site.url);
  const streamsOpen = (count) => until(() => streams.length === count).then(() => streams);
  return { ...site, ...client, streams, streamsOpen };
}

function answer(stream, body, headers = {}) {
  stream.respond(headers);
  stream.end(body);
}

function frame(type, flags, streamId, payload = []) {
  return Buffer.from([0, 0, payload.length, type, flags, 0, 0, 0, streamId, ...payload]);
}

const STATUS_200 = 0x88;
const headersFrame = (...fields) => frame(1, 4, 1, [STATUS_200, ...fields]);
const lengthField = (digit) => [0x0f, 0x0d, 1, 0x30 + digit];
const dataFrame = (text, isLast = false) => frame(0, Number(isLast), 1, Buffer.from(text));
const resetFrame = (code) => frame(3, 0, 1, [0, 0, 0, code]);
const goAwayFrame = (lastStreamId, code) => frame(7, 0, 0, [0, 0, 0, lastStreamId, 0, 0, 0, code]);

/** Fetches from a server that answers the first stream with these frames, which Node's own server would not send. */
async function fetchFrames(frames, engineOptions) {
  const sent = vi.fn();
  const server = tls.createServer({ ...IDENTITY, ALPNProtocols: ["h2"] }, (socket) => {
    socket.on("error", () => {}).write(frame(4, 0, 0));
    socket.once("data", () => socket.write(Buffer.concat(frames)));
  });
  const { url } = await listen(server, "https");
  const outcome = await httpClient(engineOptions)
    .text(url, { onSend: sent })
    .catch((fault) => fault.kind);
  expect(sent).toHaveBeenCalledOnce();
  return outcome;
}

test.each([
  ["a reset without an error", [headersFrame(), dataFrame("hi"), resetFrame(NGHTTP2_NO_ERROR)]],
  ["a cancel", [headersFrame(), dataFrame("hi"), resetFrame(NGHTTP2_CANCEL)]],
  ["an error", [headersFrame(), dataFrame("hi"), resetFrame(NGHTTP2_INTERNAL_ERROR)]],
  ["a reset short of its length", [headersFrame(...lengthField(9)), dataFrame("hi"), resetFrame(NGHTTP2_NO_ERROR)]],
  ["an end short of its length", [headersFrame(...lengthField(9)), dataFrame("hi", true)]],
  ["a reset before the head", [resetFrame(NGHTTP2_NO_ERROR)]],
  ["a cancel before the head", [resetFrame(NGHTTP2_CANCEL)]],
  ["a refusal", [resetFrame(NGHTTP2_REFUSED_STREAM)]],
  ["a GOAWAY that leaves it out", [goAwayFrame(0, NGHTTP2_NO_ERROR)]],
  ["a GOAWAY with an error", [headersFrame(), dataFrame("hi"), goAwayFrame(1, NGHTTP2_INTERNAL_ERROR)]],
])("a stream that meets %s is broken", async (_, frames) => expect(await fetchFrames(frames)).toBe("broken"));

test.each([
  ["a reset after its end", [headersFrame(), dataFrame("hi", true), resetFrame(NGHTTP2_NO_ERROR)]],
  ["trailers", [headersFrame(), dataFrame("hi"), frame(1, 5, 1, [0, 1, 0x61, 1, 0x62])]],
  ["a GOAWAY that includes it", [goAwayFrame(1, NGHTTP2_NO_ERROR), headersFrame(), dataFrame("hi", true)]],
])("a stream with %s is whole", async (_, frames) => expect(await fetchFrames(frames)).toBe("hi"));

// Node gives up on such a session without telling anyone, so only the silence shows it.
test.each([
  ["data before the head", [dataFrame("hi", true)]],
  ["bytes that are no frames", [Buffer.from("HTTP/1.1 200 OK\r\n\r\n")]],
])("a stream that meets %s fails", async (_, frames) => {
  expect(await fetchFrames(frames, { silenceTimeoutMs: 100 })).toBeOneOf(["timeout", "broken"]);
});

test("requests share one connection, and may end in any order", async () => {
  const { url, text, sockets, streamsOpen } = await connectedSite();
  const bodies = Array.from({ length: 50 }, (_, index) => String(index));
  const answers = Promise.all(bodies.map((body) => text(`${url}/${body}`, { method: "POST", body })));
  for (const stream of (await streamsOpen(50)).toReversed()) {
    stream.respond();
    stream.pipe(stream);
  }
  expect(await answers).toEqual(bodies);
  expect(sockets).toHaveLength(1);
});

test("no data is lost when heads arrive while the connection is busy writing", async () => {
  const { url } = await serve("h2", (request, response) => request.pipe(response));
  const { text } = httpClient();
  const echoes = async (letter) => {
    for (let round = 1; round <= 10; round++) {
      const body = letter.repeat(round * 5000);
      expect((await text(url, { method: "POST", body })) === body).toBe(true);
    }
  };
  await echoes("-");
  await Promise.all([..."abcdefghijklmnopqrst"].map(echoes));
});

test("past the server's limit of streams, a request gets another connection instead of waiting", async () => {
  const { url, text, sockets, streamsOpen } = await connectedSite({ maxConcurrentStreams: 2 });
  const answers = Promise.all([1, 2, 3].map(() => text(`${url}/held`)));
  for (const stream of await streamsOpen(3)) answer(stream, "page");
  expect(await answers).toEqual(["page", "page", "page"]);
  expect(sockets).toHaveLength(2);
});

test("after a GOAWAY, the requests under way finish and new ones use a new connection", async () => {
  const { url, text, sockets, streamsOpen } = await connectedSite();
  const answers = [1, 2, 3].map(() => text(`${url}/held`));
  const [first, ...others] = await streamsOpen(3);
  first.session.goaway();
  answer(first, "page");
  await answers[0];
  expect(await text(url)).toBe("home");
  for (const stream of others) answer(stream, "page");
  expect(await Promise.all(answers)).toEqual(["page", "page", "page"]);
  expect(sockets).toHaveLength(2);
  await until(() => sockets[0].destroyed);
});

test("a stream that is reset or aborted costs only itself", async () => {
  const { url, text, fault, sockets, streamsOpen } = await connectedSite();
  const controller = new AbortController();
  const outcomes = [fault(`${url}/1`), fault(`${url}/2`, { signal: controller.signal }), text(`${url}/3`)];
  const [reset, aborted, spared] = await streamsOpen(3);
  reset.close(NGHTTP2_INTERNAL_ERROR);
  controller.abort("enough");
  await until(() => aborted.rstCode === NGHTTP2_CANCEL);
  answer(spared, "page");
  expect(await Promise.all([...outcomes, text(url)])).toMatchObject([{ kind: "broken" }, "enough", "page", "home"]);
  expect(sockets).toHaveLength(1);
});

test("after a time-out the other streams finish, but the connection is not trusted again", async () => {
  const { url, text, fault, sockets, streams } = await connectedSite();
  const spared = text(`${url}/slow`);
  expect(await fault(`${url}/never`, { timeoutMs: 50 })).toMatchObject({ kind: "timeout" });
  await text(url);
  await until(() => streams.length > 0);
  answer(streams[0], "page");
  expect(await spared).toBe("page");
  expect(sockets).toHaveLength(2);
  await until(() => sockets[0].destroyed);
});

test("a body is whole though the server closes the session while we hold back", async () => {
  const { url, fetch, streamsOpen } = await connectedSite();
  const response = fetch(`${url}/file`, { plan: { keep: "file", maxBytes: 1e6 } });
  const [stream] = await streamsOpen(1);
  const { session } = stream;
  answer(stream, zlib.gzipSync(randomBytes(900_000)), { "content-encoding": "gzip" });
  session.close();
  const { body } = await response;
  await body.discard();
  expect(body.size).toBe(900_000);
});

test("an answer that comes before a large upload is done ends the upload", async () => {
  const { url, text, streamsOpen } = await connectedSite();
  const refusal = text(`${url}/upload`, { method: "POST", body: "x".repeat(15e6) });
  const [stream] = await streamsOpen(1);
  answer(stream.pause(), "too much");
  expect(await refusal).toBe("too much");
  await until(() => stream.closed);
});

test("a request that broke is tried over HTTP/1.1, and so are the host's others if that worked", async () => {
  const server = http2.createSecureServer({ ...IDENTITY, allowHTTP1: true }, ({ stream, httpVersion }, response) =>
    stream ? stream.on("error", () => {}).close(NGHTTP2_INTERNAL_ERROR) : response.end(httpVersion),
  );
  const { url } = await listen(server, "https");
  const { text, fault } = httpClient();
  expect(await fault(url)).toMatchObject({ kind: "broken" });
  expect([await text(url, { brokeBefore: true }), await text(`${url}/other`)]).toEqual(["1.1", "1.1"]);
});

test("a server that has only HTTP/2 gets its second try over that", async () => {
  const { url, requests } = await serve("h2", ({ httpVersion }, response) => response.end(httpVersion));
  expect(await httpClient().text(url, { brokeBefore: true })).toBe("2.0");
  expect(requests).toHaveLength(1);
});
