import { imageSize } from "image-size";
import { requestTime } from "../../../util/time-allowance.ts";
import { type DocumentContent, Unreadable, type UnreadPage } from "../document.ts";
import { readSheets } from "../layout/layout.ts";
import type { Sheet } from "../layout/sheet.ts";
import { ILLEGIBLE, loadOcr, OCR_SECONDS_A_PAGE, type Picture, whyTooLarge } from "./tesseract.ts";

const TIFF_ENTRY_BYTES = 12;

/** The text in an image, or in all the pages of a TIFF. */
export async function readImage(bytes: Buffer): Promise<DocumentContent> {
  const pages = pagesOf(bytes);
  const tooLarge = whyTooLarge(pages.length, 0) ?? whyTooLarge(0, Math.max(...pages.map((page) => pixelsOf(page()))));
  if (tooLarge) throw new Unreadable(`is an image ${tooLarge}`);
  requestTime(pages.length * OCR_SECONDS_A_PAGE);
  const recognise = await loadOcr();
  const sheets: Sheet[] = [];
  const unreadPages: UnreadPage[] = [];
  for (const [index, page] of pages.entries()) {
    const found = recognise(pictureOf(page()));
    if (found) sheets.push({ ...found, number: index + 1, turned: [] });
    else unreadPages.push({ page: index + 1, reason: ILLEGIBLE });
  }
  const { headline, text, markdown } = readSheets(sheets);
  if (!text) throw new Unreadable(`is an image in which ${ILLEGIBLE}`);
  return {
    text,
    markdown,
    title: headline,
    author: null,
    date: null,
    language: null,
    ...(unreadPages.length > 0 && { unreadPages }),
  };
}

function pictureOf(file: Buffer): Picture {
  try {
    const { width, height, orientation } = imageSize(file);
    return { file, width, height, orientation };
  } catch (error) {
    throw new Unreadable("is a damaged image", { cause: error });
  }
}

function pixelsOf(file: Buffer): number {
  const { width, height } = pictureOf(file);
  return width * height;
}

/** Decoders read only the page that a TIFF's header points at. So each page is given by pointing the header at it. */
function pagesOf(bytes: Buffer): (() => Buffer)[] {
  const order = bytes.toString("latin1", 0, 2);
  if ((order !== "II" && order !== "MM") || bytes.length < 8) return [() => bytes];
  const copy = Buffer.from(bytes);
  const view = new DataView(copy.buffer, copy.byteOffset, copy.length);
  const isLittleEndian = order === "II";
  const directories = new Set<number>();
  let at = view.getUint32(4, isLittleEndian);
  while (at > 0 && !directories.has(at)) {
    directories.add(at);
    const link = at + 2 <= copy.length ? at + 2 + TIFF_ENTRY_BYTES * view.getUint16(at, isLittleEndian) : Infinity;
    at = link + 4 <= copy.length ? view.getUint32(link, isLittleEndian) : 0;
  }
  return Array.from(directories, (directory) => () => {
    view.setUint32(4, directory, isLittleEndian);
    return copy;
  });
}
