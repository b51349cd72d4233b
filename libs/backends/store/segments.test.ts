import { createHash, randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { brotliCompressSync, gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { afterAll, expect, test, vi } from "vitest";
import { WARCParser } from "warcio";
import { FolderStore } from "./folder-store.ts";
import { openBody, readMembers, streamBody } from "./segment-reader.ts";
import { packSegment, putLargeCapture } from "./segment-writer.ts";
import { DamagedError } from "./store.ts";
import { unpackBody } from "./warc-record.ts";
import { wrapRecord } from "./warc-writer.ts";

const folder = mkdtempSync(join(tmpdir(), "creel-segments-"));
const store = new FolderStore(folder);
afterAll(() => rmSync(folder, { recursive: true }));

function capture(content, fields = {}) {
  const body = Buffer.from(content);
  const sha256 = createHash("sha256").update(body).digest("hex");
  return {
    url: "http://shop.test/",
    fetchedAt: new Date(1e12),
    status: 200,
    headers: {},
    sha256,
    body,
    size: body.length,
    ...fields,
  };
}

async function stored(captures, alter = (bytes) => bytes) {
  const { name, bytes, bodies } = await packSegment(captures);
  await store.put(name, alter(bytes));
  return captures.map(({ sha256 }) => bodies.get(sha256));
}

async function readIndependently(bytes) {
  const records = [];
  const parser = new WARCParser(Readable.from([bytes]));
  for await (const record of parser) {
    records.push({
      type: record.warcType,
      url: record.warcTargetURI,
      date: record.warcDate,
      digest: record.warcPayloadDigest,
      status: record.httpHeaders.statusCode,
      headers: Object.fromEntries(record.httpHeaders.headers),
      body: Buffer.from(await record.readFully(true)),
      offset: parser.offset,
    });
  }
  return records;
}

test("another WARC reader finds responses for new bodies and revisits for the others", async () => {
  const headers = { etag: '"1"', "Content-Encoding": "br", "transfer-encoding": "chunked", "content-length": "1" };
  const first = capture("<p>é</p>", { headers: { ...headers, "set-cookie": "session=1" }, status: 203 });
  const [known, large] = [capture("known"), capture(randomBytes(300_000))];
  const { bytes, bodies } = await packSegment([first, known, large, first], new Map([[known.sha256, {}]]));

  const records = await readIndependently(bytes);
  expect(records.map(({ type }) => type)).toEqual(["response", "revisit", "response", "revisit"]);
  expect(records[0]).toEqual({
    type: "response",
    url: "http://shop.test/",
    date: "2001-09-09T01:46:40.000Z",
    digest: `sha256:${first.sha256}`,
    status: 203,
    headers: { etag: '"1"', "content-length": "9" },
    body: first.body,
    offset: 0,
  });
  expect(records[1]).toMatchObject({ digest: `sha256:${known.sha256}`, body: Buffer.alloc(0) });
  expect(records[2].body.equals(large.body)).toBe(true);
  expect([...bodies.keys()]).toEqual([first.sha256, large.sha256]);
  expect(bodies.get(large.sha256).offset).toBe(records[2].offset);
});

test("a revisit refers to the record that has its body, and a request to its response", async () => {
  const request = { method: "POST", headers: { "user-agent": "Creel\r\nx: y" } };
  const first = capture("same", { url: "http://me:hunter2@shop.test:81/a?b#/c", request });
  const later = capture("same", { url: "http://shop.test/other", fetchedAt: new Date(2e12), request });
  const one = await packSegment([first]);
  const two = await packSegment([later], one.bodies);
  const records = [];
  for await (const { warcHeaders, httpHeaders } of new WARCParser(Readable.from([one.bytes, two.bytes])))
    records.push({
      ...Object.fromEntries(warcHeaders.headers),
      line: httpHeaders.statusline,
      ...Object.fromEntries(httpHeaders.headers),
    });
  const ids = records.map((record) => record["warc-record-id"]);
  expect(records).toMatchObject([
    { "warc-type": "response" },
    {
      "warc-type": "request",
      "warc-concurrent-to": ids[0],
      line: "POST /a?b HTTP/1.1",
      host: "shop.test:81",
      "user-agent": "Creel  x: y",
    },
    {
      "warc-type": "revisit",
      "warc-refers-to": ids[0],
      "warc-refers-to-target-uri": "http://shop.test:81/a?b#/c",
      "warc-refers-to-date": "2001-09-09T01:46:40.000Z",
    },
    { "warc-type": "request", "warc-concurrent-to": ids[2], "warc-target-uri": "http://shop.test/other" },
  ]);
  expect(new Set(ids).size).toBe(4);
});

test.each([
  ["gzip", gzipSync],
  ["br", brotliCompressSync],
])("a body that came as %s is stored as it came, and read decoded", async (coding, compress) => {
  const plain = capture("<p>é</p>".repeat(20_000), { headers: { etag: '"1"' } });
  const wire = compress(plain.body);
  const coded = { ...plain, body: wire, coded: { coding, sha256: capture(wire).sha256 } };
  const [location] = await stored([coded]);
  const [member] = await readMembers(store, [location]);
  expect(member.includes(wire)).toBe(true);
  expect(location).toMatchObject({ sha256: plain.sha256, size: plain.size });
  expect(unpackBody(member).equals(plain.body)).toBe(true);
  const { headers, body } = await openBody(store, location);
  expect(headers).toEqual({ etag: '"1"' });
  expect((await buffer(body)).equals(plain.body)).toBe(true);

  // A revisit names the payload that is stored, in whatever form the body came again.
  const records = await readIndependently((await packSegment([coded, plain])).bytes);
  const stated = { digest: `sha256:${coded.coded.sha256}`, headers: { "content-encoding": coding } };
  expect(records).toMatchObject([stated, { type: "revisit", ...stated }]);
  // That reader undoes gzip, and gives Brotli as it is.
  expect(records[0].body.equals(coding === "gzip" ? plain.body : wire)).toBe(true);
  const [, revisit] = await readIndependently((await packSegment([plain, coded])).bytes);
  expect([revisit.digest, revisit.headers["content-encoding"]]).toEqual([`sha256:${plain.sha256}`, undefined]);

  const [cut] = await stored([{ ...coded, body: wire.subarray(0, -4) }]);
  await expect(readMembers(store, [cut]).then(([one]) => unpackBody(one))).rejects.toThrow(DamagedError);
  await expect(streamBody(store, cut).then(buffer)).rejects.toThrow(DamagedError);
});

test.each([0, 1, 65_535, 65_536, 200_000])("zlib reads a record of %i bytes that is wrapped uncompressed", (size) => {
  const pieces = [Buffer.from("head"), randomBytes(size), Buffer.from("end")];
  expect(gunzipSync(wrapRecord(...pieces)).equals(Buffer.concat(pieces))).toBe(true);
});

test("no URL, header or body breaks the framing", async () => {
  const pieces = fc.constantFrom("\r\n", "\r\n\r\n", "\n", "\0", "WARC/1.1", "Content-Length: 3", ":", " ", "a", "é");
  const text = fc.string({ unit: pieces });
  const property = fc.asyncProperty(text, fc.dictionary(text, text), text, async (path, headers, body) => {
    const tricky = capture(body, { url: `http://shop.test/${path}`, headers });
    const locations = await stored([tricky, capture("next")]);
    const members = await readMembers(store, locations);
    expect(members.map((member) => String(unpackBody(member)))).toEqual([body, "next"]);
    expect(String(await buffer(await streamBody(store, locations[0])))).toBe(body);
    const records = await readIndependently(Buffer.concat(members));
    expect(records.map((record) => String(record.body))).toEqual([body, "next"]);
  });
  await fc.assert(property, { seed: 4, numRuns: 60 });
});

test("credentials in a URL are not stored", async () => {
  const { bytes } = await packSegment([capture("x", { url: "http://me:hunter2@shop.test/@a" })]);
  expect(await readIndependently(bytes)).toMatchObject([{ url: "http://shop.test/@a" }]);
});

test("names are distinct and sort by time", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const names = [];
  for (const time of ["2026-12-31T04:09:59.999Z", "2026-12-31T04:10Z", "2027-01-01T00:00Z", "2027-01-01T00:00Z"]) {
    vi.setSystemTime(time);
    names.push((await packSegment([capture("x")])).name);
  }
  vi.useRealTimers();
  expect(names[0]).toMatch(/^2026-12-31\/04\/[\w-]+\.warc\.gz$/);
  expect(names.slice(0, 3).sort()).toEqual(names.slice(0, 3));
  expect(new Set(names).size).toBe(4);
});

test("packing many pages lets other work run", async () => {
  const captures = Array.from({ length: 500 }, () => capture(randomBytes(10_000)));
  const other = vi.fn();
  setImmediate(other);
  await packSegment(captures);
  expect(other).toHaveBeenCalled();
});

test("neighbours become one read and distant members do not", async () => {
  const captures = ["a", "b", "c", randomBytes(200_000), "d"].map((body) => capture(body));
  const [a, , c, , d] = await stored(captures);
  const [e] = await stored([capture("e")]);
  using read = vi.spyOn(store, "read");
  const members = await readMembers(store, [d, c, e, a, c]);
  expect(members.map(unpackBody).join("")).toBe("dceac");
  expect(read).toHaveBeenCalledTimes(3);
});

test("damage costs only the members that it touches", async () => {
  const [whole, cut] = await stored([capture("whole"), capture("cut")], (bytes) => bytes.subarray(0, -1));
  const members = await readMembers(store, [cut, { ...whole, segment: "gone.warc.gz" }, whole]);
  expect(members).toEqual([expect.any(DamagedError), expect.any(DamagedError), expect.any(Buffer)]);
  expect(String(unpackBody(members[2]))).toBe("whole");
});

test.each([
  ["a flipped bit", (member) => Buffer.from(member.map((byte, index) => (index === 100 ? byte ^ 1 : byte)))],
  ["a cut", (member) => member.subarray(0, -9)],
  ["two members", (member) => Buffer.concat([member, member])],
  ["other gzipped text", () => gzipSync("hello\r\n\r\n")],
  ["two bytes", () => Buffer.from("no")],
])("%s is damage", async (name, spoil) => {
  const member = spoil((await packSegment([capture("page")])).bytes);
  expect(() => unpackBody(member)).toThrow(DamagedError);
  await store.put(name, member);
  const body = await streamBody(store, { segment: name, offset: 0, length: member.length });
  await expect(buffer(body)).rejects.toThrow(DamagedError);
});

test("a download streams in and out", async () => {
  const { body, ...head } = capture(randomBytes(5_000_000), { headers: { long: "x".repeat(100_000) } });
  const location = await putLargeCapture(store, { ...head, size: body.length, open: () => Readable.from([body]) });
  expect((await buffer(await streamBody(store, location))).equals(body)).toBe(true);
  const [record] = await readIndependently(await store.read(location.segment, location));
  expect(record.body.equals(body)).toBe(true);
});

test("a download of the wrong size is not stored", async () => {
  const empty = new FolderStore(join(folder, "empty"));
  const { body, ...head } = capture("short");
  const put = putLargeCapture(empty, { ...head, size: 9, open: () => Readable.from([body]) });
  await expect(put).rejects.toThrow("5 bytes instead of 9");
  expect(await Readable.from(empty.list()).toArray()).toEqual([]);
});
