/** Which pages need OCR, and their pictures for it. */
import type { Sheet } from "../layout/sheet.ts";
import type { Picture } from "../ocr/tesseract.ts";
import { type Drawings, OBJECT, visitObjects } from "./drawings.ts";
import type { Pdfium } from "./pdfium.ts";
import { INVISIBLE_MODE, type PageText } from "./text.ts";

export interface Scan {
  /** Without OCR, next to nothing of the page would be read. Otherwise it has typed text too. */
  isWhole: boolean;
  /** Of its largest image. */
  pixels: number;
}

/** A scan may carry a typed stamp, heading or page number. */
const MAX_STAMP_LENGTH = 120;
const MIN_OUTLINE_SEGMENTS = 500;
const DOTS_PER_POINT = 300 / 72;
/** A larger page is drawn less finely. */
const MAX_DRAWN_PIXELS = 16_000_000;
const GREY_BITMAP = 1;

export function scanOf(
  { runs, width, height }: Sheet,
  { pictures, outlineSegments }: Drawings,
  text: PageText,
): Scan | undefined {
  const pixels = pictures.reduce((most, picture) => Math.max(most, picture.pixels), 0);
  const length = runs.reduce((sum, run) => sum + run.text.length, 0);
  if (text.isGarbled || (length === 0 && outlineSegments > MIN_OUTLINE_SEGMENTS)) return { isWhole: true, pixels };
  if (text.isInvisible) return undefined;
  let area = 0;
  for (const { left, right, top, bottom } of pictures.slice(0, 2000)) {
    // A picture with text in the midst of it is a background, or has had OCR.
    const inset = 0.12 * (bottom - top);
    const over = runs.filter(
      (run) => run.left > left && run.right < right && run.top > top + inset && run.bottom < bottom - inset,
    );
    if (over.reduce((sum, run) => sum + run.text.length, 0) < 40) area += (right - left) * (bottom - top);
  }
  const share = area / (width * height);
  const isWhole = length <= MAX_STAMP_LENGTH;
  const typedArea = runs.reduce((sum, run) => sum + (run.right - run.left) * run.size, 0);
  return share > (length === 0 ? 0.01 : isWhole ? 0.08 : 0.2) && area > 6 * typedArea ? { isWhole, pixels } : undefined;
}

/** The page in shades of grey. Typed text that is read already is left out. */
export function pictureOf(pdfium: Pdfium, page: number, withText: boolean): Picture {
  const { api } = pdfium;
  if (!withText) {
    visitObjects(pdfium, page, (object, type) => {
      if (type === OBJECT.text) api.FPDFTextObj_SetTextRenderMode(object, INVISIBLE_MODE);
    });
  }
  const points = [api.FPDF_GetPageWidthF(page), api.FPDF_GetPageHeightF(page)] as const;
  const scale = Math.min(
    DOTS_PER_POINT,
    Math.sqrt(MAX_DRAWN_PIXELS / (points[0] * points[1])),
    30_000 / Math.max(...points),
  );
  // With a width that is a multiple of 4, the rows have no padding.
  const [width, height] = [4 * Math.ceil((points[0] * scale) / 4), Math.ceil(points[1] * scale)];
  const bitmap = api.FPDFBitmap_CreateEx(width, height, GREY_BITMAP, 0, 0);
  api.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, 0xffffffff);
  api.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, 0);
  const start = api.FPDFBitmap_GetBuffer(bitmap);
  const file = Buffer.concat([
    Buffer.from(`P5 ${width} ${height} 255\n`),
    pdfium.memory.subarray(start, start + width * height),
  ]);
  api.FPDFBitmap_Destroy(bitmap);
  return { file, width, height, pixelsPerPoint: scale };
}
