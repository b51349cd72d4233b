import { randomBytes } from "node:crypto";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import zlib from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ACCEPT_ENCODING, decode, layersOf } from "./content-coding.ts";

const PAGE = Buffer.from("<p>A kettle</p>".repeat(10_000));
const JUNK = Buffer.from("\n<!-- served in 3 ms -->");
const joined = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

async function decoded(header, wire, chunkBytes = 65_536) {
  const chunks = [];
  for (let at = 0; at < wire.length; at += chunkBytes) chunks.push(wire.subarray(at, at + chunkBytes));
  return buffer(decode(Readable.from(chunks), layersOf(header), 1e6));
}

async function expectContent(header, wire, content) {
  for (const chunkBytes of [1, 7, 65_536]) expect((await decoded(header, wire, chunkBytes)).equals(content)).toBe(true);
}

async function expectEveryCutBroken(header, wire, from = 1) {
  for (let length = from; length < wire.length; length++) {
    await expect(decoded(header, wire.subarray(0, length))).rejects.toMatchObject({ kind: "broken" });
  }
}

describe.each([
  ["gzip", "gzip", zlib.gzipSync],
  ["x-gzip", "X-Gzip", zlib.gzipSync],
  ["wrapped deflate", "deflate", zlib.deflateSync],
  ["raw deflate", "deflate", zlib.deflateRawSync],
  ["brotli", "br", zlib.brotliCompressSync],
  ["stacked codings", "deflate,br, gzip", (bytes) => zlib.gzipSync(zlib.brotliCompressSync(zlib.deflateSync(bytes)))],
  ["a coding among other names", "identity, gzip, utf-8", zlib.gzipSync],
])("%s", (_, header, compress) => {
  test("decodes any content in chunks of any size", () => {
    const property = fc.asyncProperty(fc.uint8Array(), fc.integer({ min: 1, max: 40 }), async (content, chunkBytes) => {
      expect(await decoded(header, compress(content), chunkBytes)).toEqual(Buffer.from(content));
    });
    return fc.assert(property, { seed: 1, numRuns: 25 });
  });

  test("passes over stray bytes at the end", async () => {
    for (const junk of ["\n", "\0\0\0", JUNK]) await expectContent(header, joined(compress(PAGE), junk), PAGE);
  });

  test("is broken wherever it is cut", () => expectEveryCutBroken(header, compress(PAGE.subarray(0, 100))));

  test("is broken if it was not compressed at all", async () => {
    await expect(decoded(header, PAGE)).rejects.toMatchObject({ kind: "broken" });
  });
});

describe("gzip", () => {
  const member = zlib.gzipSync("one");

  test("joins its members", () => expectContent("gzip", joined(member, member, JUNK), joined("oneone")));

  test("is broken when a later member is cut", () => {
    return expectEveryCutBroken("gzip", joined(member, member), member.length + 1);
  });

  test("skips the optional fields of a header", () => {
    const header = joined([0x1f, 0x8b, 8, 0b11110, 0, 0, 0, 0, 0, 3], "\x02\0\0x", "name\0", "comment\0", "cc");
    return expectContent("gzip", joined(header, member.subarray(10)), joined("one"));
  });

  test("is broken when its checksum is wrong", async () => {
    const corrupt = joined(member.subarray(0, -8), "xxxx", member.subarray(-4));
    await expect(decoded("gzip", corrupt)).rejects.toThrow("checksum");
  });
});

test.each(["none", "UTF-8", "identity", "", "constructor"])("%j is no coding", (header) => {
  expect(layersOf(header)).toEqual([]);
});

test("zstd is offered and decoded exactly where Node has it", async () => {
  const compress = zlib.zstdCompressSync;
  expect(ACCEPT_ENCODING.includes("zstd")).toBe(Boolean(compress));
  if (!compress) return expect(() => layersOf("zstd")).toThrow("needs Node 22.15");

  const frame = compress(PAGE, { params: { [zlib.constants.ZSTD_c_checksumFlag]: 1 } });
  const skippable = joined([0x53, 0x2a, 0x4d, 0x18, 2, 0, 0, 0], "hi");
  await expectContent("zstd", joined(skippable, frame, frame, JUNK), joined(PAGE, PAGE));
  await expectEveryCutBroken("zstd", frame);
  await expectEveryCutBroken("zstd", joined(frame, frame), frame.length + 1);
  for (const content of [Buffer.alloc(0), Buffer.alloc(500_000), randomBytes(300), randomBytes(300_000)]) {
    const streamed = await buffer(zlib.createZstdCompress().end(content));
    for (const wire of [compress(content), streamed]) expect((await decoded("zstd", wire)).equals(content)).toBe(true);
  }
  const windowOf64MiB = joined([0x28, 0xb5, 0x2f, 0xfd, 0, 16 << 3, 9, 0, 0], "x");
  await expect(decoded("zstd", windowOf64MiB)).rejects.toThrow("too much memory");
});

test("a bomb is decoded no further than it is read", async () => {
  const member = zlib.gzipSync(Buffer.alloc(1e7));
  let membersTaken = 0;
  async function* members() {
    while (membersTaken++ < 100) yield member;
  }
  for await (const chunk of decode(members(), layersOf("gzip"), 1e6)) {
    expect(chunk.length).toBeLessThanOrEqual(65_536);
    break;
  }
  expect(membersTaken).toBe(1);
});

test("an inner layer that decodes to nothing is bounded too", async () => {
  const emptyBlocks = Buffer.alloc(5e6, Buffer.from([0, 0, 0, 255, 255]));
  await expect(decoded("deflate, gzip", zlib.gzipSync(emptyBlocks))).rejects.toMatchObject({ kind: "too-large" });
});

test("layers are limited", () => expect(() => layersOf("br,br,br,br,br")).toThrow("the limit is 4"));
