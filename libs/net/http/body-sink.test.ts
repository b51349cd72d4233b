import { randomBytes } from "node:crypto";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { openSink } from "./body-sink.ts";

const PAGE = Buffer.from("<p>A kettle</p>".repeat(1000));

function receive(coding, wire, maxBytes = 1e7) {
  return new Promise((resolve, fail) => {
    const finish = (body, coded) => resolve({ body, coded });
    const sink = openSink({ keep: "whole", maxBytes }, coding, undefined, { finish, fail, resume() {} });
    for (let at = 0; at < wire.length; at += 50_000) sink.write(wire.subarray(at, at + 50_000));
    sink.end();
  });
}

describe.each([
  ["gzip", gzipSync],
  ["br", (bytes) => brotliCompressSync(bytes, { params: { 1: 1 } })],
])("a page in %s", (coding, compress) => {
  const wire = compress(PAGE);

  test("comes with its bytes as they were sent", async () => {
    const { body, coded } = await receive(coding, wire, PAGE.length);
    expect([body.equals(PAGE), coded.coding, coded.bytes.equals(wire)]).toEqual([true, coding, true]);
    expect(coded.content).toBe(body);
  });

  test.each([
    ["stray bytes follow it", PAGE, "<!-- 3 ms -->"],
    ["padding follows it", PAGE, "\0\0\0\0"],
    ["it is large", randomBytes(600_000), ""],
    ["its content is large", Buffer.alloc(5e6), ""],
  ])("is only decoded where %s", async (_, content, ending) => {
    const { body, coded } = await receive(coding, Buffer.concat([compress(content), Buffer.from(ending)]));
    expect([body.equals(content), coded]).toEqual([true, undefined]);
  });

  test("fails where it is cut, or past the limit", async () => {
    for (let length = 1; length < wire.length; length++) {
      await expect(receive(coding, wire.subarray(0, length))).rejects.toMatchObject({ kind: "broken" });
    }
    await expect(receive(coding, wire, PAGE.length - 1)).rejects.toMatchObject({ kind: "too-large" });
  });
});
