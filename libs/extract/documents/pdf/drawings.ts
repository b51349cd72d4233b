/** What a page holds besides text: the lines that rule its tables, and the pictures that may be scans. */
import type { Rectangle } from "../layout/sheet.ts";
import type { Frame } from "./frame.ts";
import type { Pdfium } from "./pdfium.ts";

export interface Drawings {
  rules: Rectangle[];
  /** Shapes as small as a bullet. */
  dots: Rectangle[];
  pictures: (Rectangle & { pixels: number })[];
  /** The segments of filled shapes. Very many may be letters that were turned into outlines. */
  outlineSegments: number;
}

type Matrix = number[];
type Point = [number, number];

export const OBJECT = { text: 1, path: 2, image: 3, form: 5 };
const SEGMENT = { line: 0, move: 2 };
const MAX_RULE_THICKNESS = 3;
const MAX_RULES = 20_000;
const MAX_SEGMENTS_A_PATH = 2000;

function times([a = 1, b = 0, c = 0, d = 1, e = 0, f = 0]: Matrix, outer: Matrix): Matrix {
  const turn = outer.slice(0, 4);
  return [...apply(turn, a, b), ...apply(turn, c, d), ...apply(outer, e, f)];
}

function apply([a = 1, b = 0, c = 0, d = 1, e = 0, f = 0]: Matrix, x: number, y: number): Point {
  return [a * x + c * y + e, b * x + d * y + f];
}

/** Visits each object with the matrix of the forms that it is nested in. */
export function visitObjects(
  pdfium: Pdfium,
  page: number,
  visit: (object: number, type: number, outer: Matrix) => void,
): void {
  const { direct: api, out } = pdfium;
  const enter = (object: number, outer: Matrix): void => {
    const type = api.FPDFPageObj_GetType(object);
    if (type === OBJECT.form) {
      api.FPDFPageObj_GetMatrix(object, out);
      const matrix = times(pdfium.floats(6), outer);
      const count = api.FPDFFormObj_CountObjects(object);
      for (let index = 0; index < count; index++) enter(api.FPDFFormObj_GetObject(object, index), matrix);
    } else visit(object, type, outer);
  };
  const count = api.FPDFPage_CountObjects(page);
  for (let index = 0; index < count; index++) enter(api.FPDFPage_GetObject(page, index), []);
}

export function drawingsOf(pdfium: Pdfium, page: number, frame: Frame): Drawings {
  const { direct: api, out } = pdfium;
  const drawings: Drawings = { rules: [], dots: [], pictures: [], outlineSegments: 0 };
  visitObjects(pdfium, page, (object, type, outer) => {
    if (type !== OBJECT.image && type !== OBJECT.path) return;
    api.FPDFPageObj_GetMatrix(object, out);
    const matrix = times(pdfium.floats(6), outer);
    if (type === OBJECT.image) {
      const pixels = api.FPDFImageObj_GetImagePixelSize(object, out, out + 4)
        ? pdfium.integer(0) * pdfium.integer(1)
        : 0;
      drawings.pictures.push({ ...frame.rectangle([...apply(matrix, 0, 0), ...apply(matrix, 1, 1)]), pixels });
      return;
    }
    api.FPDFPath_GetDrawMode(object, out, out + 4);
    const [isFilled, isStroked] = [pdfium.integer(0) !== 0, pdfium.integer(1) !== 0];
    const count = api.FPDFPath_CountSegments(object);
    if (isFilled && count > 5) drawings.outlineSegments += count;
    if (count > MAX_SEGMENTS_A_PATH || drawings.rules.length > MAX_RULES || !(isFilled || isStroked)) return;
    api.FPDFPageObj_GetBounds(object, out, out + 4, out + 8, out + 12);
    const bounds = frame.rectangle([
      ...apply(outer, pdfium.float(0), pdfium.float(1)),
      ...apply(outer, pdfium.float(2), pdfium.float(3)),
    ]);
    const [width, height] = [bounds.right - bounds.left, bounds.bottom - bounds.top];
    if (width > 2 && width < 7 && Math.abs(width - height) < 0.5) drawings.dots.push(bounds);
    for (const points of polygonsOf(pdfium, object, count, matrix)) {
      const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
      const shapes = isStroked
        ? points.slice(1).map((point, index) => [...(points[index] ?? point), ...point])
        : [[Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)]];
      drawings.rules.push(...shapes.map((corners) => frame.rectangle(corners)).filter(isRule));
    }
  });
  return drawings;
}

function isRule({ left, right, top, bottom }: Rectangle): boolean {
  const sides = [right - left, bottom - top];
  return Math.min(...sides) <= MAX_RULE_THICKNESS && Math.max(...sides) > MAX_RULE_THICKNESS;
}

/** The points of each stretch of a path that has no curve. */
function polygonsOf(pdfium: Pdfium, path: number, count: number, matrix: Matrix): Point[][] {
  const { direct: api, out } = pdfium;
  const polygons: Point[][] = [];
  for (let index = 0; index < count; index++) {
    const segment = api.FPDFPath_GetPathSegment(path, index);
    api.FPDFPathSegment_GetPoint(segment, out, out + 4);
    const point = apply(matrix, pdfium.float(0), pdfium.float(1));
    if (api.FPDFPathSegment_GetType(segment) === SEGMENT.line) polygons.at(-1)?.push(point);
    else polygons.push([point]);
  }
  return polygons.filter((points) => points.length > 1);
}
