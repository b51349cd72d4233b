/** Turns Tesseract's words into runs, so that a scan is laid out by the same rules as a PDF. */
import { asSeen } from "../layout/right-to-left.ts";
import { median, runOf, type Sheet, stretchesOf, withEvenSizes } from "../layout/sheet.ts";

export type Box = Record<"x0" | "y0" | "x1" | "y1", number>;

interface Word {
  text: string;
  bbox: Box;
  /** Up to 100. */
  confidence: number;
  symbols: { text: string; bbox: Box }[];
}

export interface RecognisedLine {
  baseline: Box;
  rowAttributes: { rowHeight: number };
  words: Word[];
}

export type Recognised = Pick<Sheet, "runs" | "rules" | "width" | "height">;

/** Text that is upside down, or in another script, scores under this. */
const MIN_PAGE_CONFIDENCE = 70;
/** A line under this is a speck, a signature or a part of a picture. */
const MIN_LINE_CONFIDENCE = 30;
/** What is read in a photograph seldom scores this. */
const SURE_CONFIDENCE = 80;
const USUAL_POINTS = 11;
/** From the tops of tall letters to the ends of tails, in ems. */
const ROW_HEIGHT = 0.93;

/** The lines of a table are read as bars and brackets, which may join the words of two cells. */
function partsOf(word: Word): Word[] {
  const isStray = (text: string) => text === "|" || ("[]".includes(text) && !/\[.*\]/.test(word.text));
  if (!Array.from(word.text).some(isStray)) return word.text.trim() ? [word] : [];
  return stretchesOf(word.symbols, (last, next) => !isStray(last.text) && !isStray(next.text)).flatMap((symbols) => {
    const [first, last] = [symbols[0], symbols.at(-1)];
    if (!first || !last || isStray(first.text)) return [];
    return {
      ...word,
      text: symbols.map(({ text }) => text).join(""),
      bbox: { ...word.bbox, x0: first.bbox.x0, x1: last.bbox.x1 },
    };
  });
}

function confidenceOf(words: Word[]): number {
  const length = words.reduce((sum, { text }) => sum + text.length, 0);
  return words.reduce((sum, { text, confidence }) => sum + text.length * confidence, 0) / length;
}

/** Takes a second reading of a part of the page in place of the first, if it is sure of more words. */
export function withBetterLines(lines: RecognisedLine[], box: Box, second: RecognisedLine[]): RecognisedLine[] {
  const isInside = ({ baseline: { x0, x1, y0 } }: RecognisedLine) =>
    (x0 + x1) / 2 > box.x0 && (x0 + x1) / 2 < box.x1 && y0 > box.y0 && y0 < box.y1;
  const sureWords = (some: RecognisedLine[]) =>
    some
      .flatMap(({ words }) => words)
      .filter(({ text, confidence }) => confidence >= SURE_CONFIDENCE && text.length > 2).length;
  if (sureWords(second) <= sureWords(lines.filter(isInside)) + 1) return lines;
  return [
    ...lines.filter((line) => !isInside(line)),
    ...second.filter(({ words }) => confidenceOf(words) >= MIN_PAGE_CONFIDENCE),
  ];
}

/** Nothing for a picture with no text. It is `illegible` if it has what may be text when turned another way. */
export function recognisedOf(
  found: RecognisedLine[],
  separators: Box[],
  picture: { width: number; height: number; pixelsPerPoint: number | undefined },
): Recognised | "illegible" | undefined {
  const all = found
    .map((line) => ({ ...line, words: line.words.flatMap(partsOf) }))
    .filter(({ words }) => words.length > 0);
  const words = all.flatMap((line) => line.words);
  if (!words.some(({ text }) => /[\p{L}\p{N}]{2}/u.test(text))) return undefined;
  // Tesseract reads some text that lies on its side, but its places are then of no use.
  const isLevel = ({ baseline: { x0, y0, x1, y1 } }: RecognisedLine) => Math.abs(x1 - x0) > Math.abs(y1 - y0);
  const lines = all.filter((line) => isLevel(line) && confidenceOf(line.words) >= MIN_LINE_CONFIDENCE);
  if (confidenceOf(words) < MIN_PAGE_CONFIDENCE || lines.flatMap((line) => line.words).length < words.length / 2)
    return "illegible";

  const slopeOf = ({ baseline: { x0, y0, x1, y1 } }: RecognisedLine) => (y1 - y0) / (x1 - x0);
  const slope = median(lines.flatMap((line) => line.words.map(() => slopeOf(line)))) ?? 0;
  const usualHeight = median(lines.flatMap((line) => line.words.map(() => line.rowAttributes.rowHeight))) ?? 1;
  const scale = picture.pixelsPerPoint ?? usualHeight / ROW_HEIGHT / USUAL_POINTS;
  let order = 0;
  const runs = lines.flatMap(({ baseline: { x0, y0, x1, y1 }, rowAttributes, words }) => {
    // The page is turned so that its lines are level.
    const baseline = ((y0 + y1) / 2 - (slope * (x0 + x1)) / 2) / scale;
    const size = rowAttributes.rowHeight / ROW_HEIGHT / scale;
    return words.map(({ text, bbox }) => {
      const [left = 0, right = 0] = [bbox.x0, bbox.x1].map((x) => (x + slope * bbox.y1) / scale);
      return runOf({ text: asSeen(text.trim()), left, right, baseline, size, order: order++ }, { followsSpace: true });
    });
  });
  const rules = separators.map(({ x0, y0, x1, y1 }) => {
    const [x, y] = [(x0 + x1) / 2, (y0 + y1) / 2];
    const [along, down] = [(x + slope * y) / scale, (y - slope * x) / scale];
    const [reachAlong, reachDown] = x1 - x0 > y1 - y0 ? [(x1 - x0) / 2 / scale, 0] : [0, (y1 - y0) / 2 / scale];
    return { left: along - reachAlong, right: along + reachAlong, top: down - reachDown, bottom: down + reachDown };
  });

  return { runs: withEvenSizes(runs), rules, width: picture.width / scale, height: picture.height / scale };
}
