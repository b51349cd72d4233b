import { afterEach, expect, test, vi } from "vitest";
import { documentKindOf, readDocument } from "./read-document.ts";
import { pdfOf, put, scanOf, tiffOf, WHOLE_SCAN } from "./testing/files.ts";

const read = (bytes: Buffer) => readDocument(documentKindOf(bytes), bytes, "It");
const NOTICE = "The swing bridge will be closed on Monday.";
const notice = await scanOf(put(60, 200, NOTICE, 12));
const scanned = { content: WHOLE_SCAN, scan: notice };

afterEach(() => vi.unstubAllEnvs());

test("a scan among typed pages is read in its place, with its typed stamp, and one with no text is reported", async () => {
  const { text, anchors, unreadPages } = await read(
    pdfOf(
      put(60, 300, "Before.", 12),
      { content: WHOLE_SCAN + put(60, 700, "Exhibit 4.", 12), scan: notice },
      { content: WHOLE_SCAN, scan: await scanOf("100 100 300 300 re f") },
      // It has had OCR.
      { content: `${WHOLE_SCAN} 3 Tr ${put(60, 200, "After.", 12)}`, scan: notice },
    ),
  );
  expect(text.split("\n\n")).toEqual(["Before.", NOTICE, "Exhibit 4.", "After."]);
  expect(anchors.map(({ fragment }) => fragment)).toEqual(["page=1", "page=2", "page=4"]);
  expect(unreadPages).toEqual([{ page: 3, reason: expect.stringContaining("no legible text") }]);
});

test("each page of a TIFF is read, though it lies askew or on its side", async () => {
  const rows = ["Ship Tons", "Tern 87", "Kite 120"].flatMap((row, y) =>
    row.split(" ").map((cell, x) => put(60 + 150 * x, 300 + 20 * y, cell, 12)),
  );
  const askew = await scanOf(`1 0.02 -0.02 1 0 0 cm ${put(60, 200, NOTICE, 12)}${rows.join("")}`);
  const { text } = await read(tiffOf(askew, await scanOf(`0 1 -1 0 800 0 cm ${put(60, 400, NOTICE, 12)}`)));
  expect(text).toBe(`${NOTICE}\n\nShip\tTons\nTern\t87\nKite\t120\n\n${NOTICE}`);
});

test("a scan past a limit is refused, unless most of its file is typed", async () => {
  const huge = { file: new Uint8Array(1), width: 10_000, height: 8000 };
  await expect(read(tiffOf(huge))).rejects.toThrow("80 megapixels, past the limit of 50");
  await expect(read(pdfOf({ content: WHOLE_SCAN, scan: huge }))).rejects.toThrow("80 megapixels, past the limit of 50");
  vi.stubEnv("CREEL_OCR_MAX_PAGES", "1");
  await expect(read(pdfOf(scanned, scanned))).rejects.toThrow("2 pages, past the limit of 1 (CREEL_OCR_MAX_PAGES)");
  const { unreadPages } = await read(pdfOf(scanned, put(60, 300, "One."), put(60, 300, "Two."), scanned));
  expect(unreadPages).toMatchObject([{ page: 1 }, { page: 4, reason: expect.stringContaining("past the limit") }]);
});

test("without its language, a file with a scanned page fails and says what to install", async () => {
  vi.stubEnv("CREEL_OCR_LANGUAGES", "eng,fao");
  await expect(read(pdfOf(put(60, 300, "Typed."), scanned))).rejects.toThrow("npm install @tesseract.js-data/fao");
});

test("a damaged image is named as such", async () => {
  await expect(read(Buffer.from("89504e470d0a1a0a0000000d", "hex"))).rejects.toThrow("is a damaged image");
});
