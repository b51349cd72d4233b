/** OCR by Tesseract, as WebAssembly. It runs in the handler's own thread, and so ends with it. */
import { gunzipSync } from "node:zlib";
import { codeOf } from "../../../util/errors.ts";
import { readSettings } from "../../../util/settings.ts";
import { NotInstalledError, Unreadable } from "../document.ts";
import { readPackageFile, requirePackage } from "../package-file.ts";
import { type Box, type Recognised, type RecognisedLine, recognisedOf, withBetterLines } from "./recognised.ts";

export interface Picture {
  /** In a format that Tesseract reads. */
  file: Uint8Array;
  width: number;
  height: number;
  /** If it is not known, the text is taken to be of a usual size. */
  pixelsPerPoint?: number;
  /** How it is turned, as EXIF numbers it. */
  orientation?: number | undefined;
}

interface Api {
  Init(folder: null, languages: string, engine: number): number;
  SetVariable(name: string, value: string): void;
  SetImageFile(orientation: number, radians: number): number;
  SetRectangle(left: number, top: number, width: number, height: number): void;
  Recognize(monitor: null): number;
  GetJSONText(): string;
  GetHOCRText(page: number): string;
  Clear(): void;
}

interface Core {
  FS: { writeFile(path: string, bytes: Uint8Array): void; unlink(path: string): void };
  TessBaseAPI: new () => Api;
}

/** Nothing where the picture has no text that can be trusted. */
type Recognise = (picture: Picture) => Recognised | undefined;

export const OCR_SECONDS_A_PAGE = 60;
export const ILLEGIBLE = "OCR found no legible text in the languages of CREEL_OCR_LANGUAGES";
const MAX_MEGAPIXELS = 50;
const CORE = "tesseract.js-core/tesseract-core-simd-lstm";
const LSTM_ENGINE = 1;
const SEGMENTATION = { page: "3", scattered: "11" };
const MAX_PHOTOGRAPHS = 4;
/** Upright, a quarter turn each way, and upside down. */
const ORIENTATIONS = [1, 6, 8, 3];

let loaded: { languages: string; recognise: Promise<Recognise> } | undefined;

/** What follows "a scan", if one of this size is refused. */
export function whyTooLarge(pages: number, pixels: number): string | undefined {
  const maxPages = readSettings().CREEL_OCR_MAX_PAGES;
  if (pages > maxPages) return `of ${pages} pages, past the limit of ${maxPages} (CREEL_OCR_MAX_PAGES)`;
  if (pixels > MAX_MEGAPIXELS * 1e6)
    return `of ${Math.ceil(pixels / 1e6)} megapixels, past the limit of ${MAX_MEGAPIXELS}`;
  return undefined;
}

export function loadOcr(): Promise<Recognise> {
  const languages = readSettings().CREEL_OCR_LANGUAGES.join("+");
  if (loaded?.languages !== languages) loaded = { languages, recognise: start(languages) };
  return loaded.recognise;
}

function installed<Value>(name: string, load: () => Value): Value {
  try {
    return load();
  } catch (error) {
    if (codeOf(error) !== "MODULE_NOT_FOUND") throw error;
    throw new NotInstalledError(`OCR needs a package that is not installed beside Creel: npm install ${name}`);
  }
}

async function start(languages: string): Promise<Recognise> {
  const create: (options: object) => Promise<Core> = installed("tesseract.js-core@7", () => requirePackage(CORE));
  const models = languages.split("+").map((code) => {
    const name = `@tesseract.js-data/${code}`;
    return { code, model: installed(name, () => readPackageFile(`${name}/4.0.0_best_int/${code}.traineddata.gz`)) };
  });
  const { FS, TessBaseAPI } = await create({ wasmBinary: readPackageFile(`${CORE}.wasm`), print() {}, printErr() {} });
  for (const { code, model } of models) FS.writeFile(`${code}.traineddata`, gunzipSync(model));
  const api = new TessBaseAPI();
  if (api.Init(null, languages, LSTM_ENGINE) !== 0)
    throw new NotInstalledError(`OCR cannot load the languages ${languages}`);
  return (picture) => {
    FS.writeFile("/input", picture.file);
    try {
      for (const orientation of new Set([picture.orientation ?? 1, ...ORIENTATIONS])) {
        const found = read(api, picture, orientation);
        if (found !== "illegible") return found;
      }
      return undefined;
    } catch (error) {
      // Its memory is in an unknown state.
      loaded = undefined;
      throw error instanceof Unreadable ? error : new Unreadable("has an image that OCR failed on", { cause: error });
    } finally {
      FS.unlink("/input");
    }
  };
}

function read(api: Api, picture: Picture, orientation: number): ReturnType<typeof recognisedOf> {
  const { pixelsPerPoint } = picture;
  const [width, height] = orientation > 4 ? [picture.height, picture.width] : [picture.width, picture.height];
  const linesFound = (segmentation: string): RecognisedLine[] => {
    api.SetVariable("tessedit_pageseg_mode", segmentation);
    api.Recognize(null);
    const { blocks }: { blocks: { paragraphs: { lines: RecognisedLine[] }[] }[] } = JSON.parse(api.GetJSONText());
    return blocks.flatMap(({ paragraphs }) => paragraphs.flatMap(({ lines }) => lines));
  };
  // With 0, it guesses from the size of the text.
  const dotsPerInch = Math.round(72 * (pixelsPerPoint ?? 0));
  api.SetVariable("user_defined_dpi", String(dotsPerInch >= 70 ? dotsPerInch : 0));
  if (api.SetImageFile(orientation, 0) !== 0)
    throw new Unreadable("is a damaged image, or of a kind that cannot be decoded");
  let lines = linesFound(SEGMENTATION.page);
  // Only this form of the result has what is not text.
  const hocr = api.GetHOCRText(0);
  // A table with heavy lines, or a shaded box, may be taken for a photograph.
  const photographs = boxesIn(hocr, "photo").filter(
    ({ x0, y0, x1, y1 }) => (x1 - x0) * (y1 - y0) > 0.02 * width * height,
  );
  for (const box of photographs.slice(0, MAX_PHOTOGRAPHS)) {
    api.SetRectangle(box.x0, box.y0, box.x1 - box.x0, box.y1 - box.y0);
    lines = withBetterLines(lines, box, linesFound(SEGMENTATION.scattered));
  }
  api.Clear();
  return recognisedOf(lines, boxesIn(hocr, "separator"), { width, height, pixelsPerPoint });
}

function boxesIn(hocr: string, kind: string): Box[] {
  const found = hocr.matchAll(new RegExp(`<div class=.ocr_${kind}[^>]*bbox (\\d+) (\\d+) (\\d+) (\\d+)`, "g"));
  return Array.from(found, ([, x0, y0, x1, y1]) => ({
    x0: Number(x0),
    y0: Number(y0),
    x1: Number(x1),
    y1: Number(y1),
  }));
}
