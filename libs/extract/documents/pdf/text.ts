/** The glyphs of a page. PDFium decodes the fonts and says where each glyph is. Its idea of lines is not used. */

import { groupBy } from "../../../util/group-by.ts";
import { pastLimit } from "../document.ts";
import type { Glyph } from "../layout/glyphs.ts";
import { median, stretchesOf } from "../layout/sheet.ts";
import { RIGHT_TO_LEFT, UNSPACED_SCRIPT } from "../layout/writing.ts";
import { type Corners, Frame } from "./frame.ts";
import type { Pdfium } from "./pdfium.ts";

export interface PageText {
  /** By the direction of writing, in degrees. */
  glyphs: Map<number, Glyph[]>;
  /** Its fonts do not say which characters their glyphs are. */
  isGarbled: boolean;
  /** It is not painted: it was put behind a scan by OCR. */
  isInvisible: boolean;
}

interface Font {
  isBold: boolean;
  isMonospaced: boolean;
  /** Of the Latin letters met so far, in ems. */
  widths: Map<string, number>;
  /** What its stated sizes must be multiplied by. */
  scale: number;
}

interface Known {
  box: Corners;
  fonts: Map<number, Font>;
  frames: Map<number, Frame>;
}

interface TextStyle {
  font: Font;
  size: number;
  degrees: number;
  frame: Frame;
  isInvisible: boolean;
}

export const INVISIBLE_MODE = 3;
const MAX_CHARACTERS_A_PAGE = 1_000_000;
/** PDFium gives this for a hyphen that ends a line. */
const LINE_END_HYPHEN = 2;
const MONOSPACED_NAME = /mono(?!type)|courier|consol|menlo|monaco|typewriter|(?:cm|sf|ec|tx)\w{0,2}tt|nimbusmon/i;
const BOLD_NAME = /bold|black|heavy|demi|-medi(?:ital)?$|(?:cm|sf|ec)(?:ss)?(?:bx|b\d|sx)/i;
/** Word's bullets, in the private codes of Symbol and Wingdings. */
const PRIVATE_BULLETS = /[\uf0b7\uf0a7\uf0a8\uf0d8\uf076\uf0fc\uf06e\uf06c]/;
/** Ligatures, Arabic's joining forms, and the radicals that some fonts give for ideographs. */
const PRESENTATION_FORM = /[\u2f00-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]/;

/** A character as PDFium gives it. Those of a ligature, or of a glyph with a replacement text, share an origin. */
interface Character {
  text: string;
  style: TextStyle;
  x: number;
  y: number;
  /** The ends of its box, along the direction of writing. */
  left: number;
  right: number;
  space: Glyph["space"];
}

export function textOf(pdfium: Pdfium, page: number, box: Corners): PageText {
  const textPage = pdfium.api.FPDFText_LoadPage(page);
  const { characters, isGarbled } = charactersOf(pdfium, textPage, box);
  pdfium.api.FPDFText_ClosePage(textPage);
  const clusters = stretchesOf(
    characters,
    (last, next) => last.style === next.style && last.x === next.x && last.y === next.y,
  );
  const glyphs = new Map<number, Glyph[]>();
  for (const [degrees, group] of groupBy(clusters, ([first]) => first?.style.degrees ?? 0))
    glyphs.set(degrees, group.map(glyphOf));
  const invisible = characters.filter(({ style }) => style.isInvisible);
  return { glyphs, isGarbled, isInvisible: invisible.length > 0.5 * characters.length };
}

function glyphOf(cluster: Character[]): Glyph {
  let { text, left, right } = cluster[0] as Character;
  const { style, x, y, space } = cluster[0] as Character;
  const { font, frame, size } = style;
  if (cluster.length > 1) {
    // PDFium turns them round with the rest of a right-to-left line. Those of a replacement text share out its box.
    if (cluster.some((one) => RIGHT_TO_LEFT.test(one.text)))
      cluster.reverse().sort((first, second) => second.left - first.left);
    text = cluster
      .map(
        (one, index) => (index > 0 && one.space === "written" && !RIGHT_TO_LEFT.test(one.text) ? " " : "") + one.text,
      )
      .join("");
    for (const one of cluster) [left, right] = [Math.min(left, one.left), Math.max(right, one.right)];
  }
  // The box of a replacement text is only that of the ink.
  left = Math.min(left, frame.along(x, y));
  return { text, left, right, baseline: frame.down(x, y), size: size * font.scale, font, space };
}

function charactersOf(pdfium: Pdfium, textPage: number, box: Corners): { characters: Character[]; isGarbled: boolean } {
  const { direct: api, out } = pdfium;
  const [pageLeft = 0, pageTop = 0, pageRight = 0, pageBottom = 0] = box;
  const known: Known = { box, fonts: new Map(), frames: new Map() };
  const characters: Character[] = [];
  let [seen, unmapped, unmappedLowerCase, object] = [0, 0, 0, 0];
  let space: Glyph["space"];
  let style: TextStyle | undefined;
  const count = api.FPDFText_CountChars(textPage);
  if (count > MAX_CHARACTERS_A_PAGE) throw pastLimit(`has a page of ${count} characters`, MAX_CHARACTERS_A_PAGE);
  for (let index = 0; index < count; index++) {
    const code = api.FPDFText_GetUnicode(textPage, index);
    const isUnmapped = api.FPDFText_HasUnicodeMapError(textPage, index) === 1;
    const text = characterOf(code, isUnmapped);
    if (text === " ") space = api.FPDFText_IsGenerated(textPage, index) === 1 ? (space ?? "guessed") : "written";
    if (text === " " || (!text && !isUnmapped)) continue;
    seen++;
    if (isUnmapped) unmapped++;
    if (isUnmapped && /[a-z]/.test(text)) unmappedLowerCase++;
    api.FPDFText_GetCharOrigin(textPage, index, out, out + 8);
    const x = pdfium.double(0);
    const y = pdfium.double(1);
    if (!text || !(x >= pageLeft - 10 && x <= pageRight && y >= pageBottom - 10 && y <= pageTop)) continue;
    const owner = api.FPDFText_GetTextObject(textPage, index);
    if (owner !== object || !style) style = styleOf(pdfium, { textPage, index, object: owner, text }, known);
    object = owner;
    const { font, frame, size } = style;
    if (!(size > 0)) continue;
    api.FPDFText_GetLooseCharBox(textPage, index, out);
    const one = frame.along(pdfium.float(0), pdfium.float(1));
    const other = frame.along(pdfium.float(2), pdfium.float(3));
    const isSquare = style.degrees % 90 === 0;
    const left = isSquare ? Math.min(one, other) : frame.along(x, y);
    const right = isSquare ? Math.max(one, other) : left + 0.6 * size;
    characters.push({ text, style, x, y, left, right, space });
    if (code > 96 && code < 123 && isSquare && !style.isInvisible) font.widths.set(text, (right - left) / size);
    space = undefined;
  }
  for (const font of known.fonts.values()) judgeByWidths(font);
  return { characters, isGarbled: unmapped > 0.5 * seen && unmappedLowerCase < 0.4 * unmapped };
}

/** A space for any white space, and nothing for what cannot be seen. */
function characterOf(code: number, isUnmapped: boolean): string {
  if (code > 32 && code < 127) return String.fromCharCode(code);
  if (code === 32 || (code === LINE_END_HYPHEN && !isUnmapped)) return code === 32 ? " " : "-";
  const text = code <= 0x10ffff ? String.fromCodePoint(code) : "";
  if (/[\t\p{Zs}]/u.test(text)) return " ";
  if (/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}\u200b\ufeff\ufffe\uffff]/u.test(text)) return "";
  if (PRIVATE_BULLETS.test(text)) return "•";
  return PRESENTATION_FORM.test(text) ? text.normalize("NFKC").trim() : text;
}

function styleOf(
  pdfium: Pdfium,
  { textPage, index, object, text }: { textPage: number; index: number; object: number; text: string },
  { box, fonts, frames }: Known,
): TextStyle {
  const { direct: api, out } = pdfium;
  const handle = api.FPDFTextObj_GetFont(object);
  let font = fonts.get(handle);
  if (!font) {
    const name = pdfium.text((buffer, bytes) => api.FPDFFont_GetBaseFontName(handle, buffer, bytes), "latin1");
    font = { isBold: BOLD_NAME.test(name), isMonospaced: MONOSPACED_NAME.test(name), widths: new Map(), scale: 1 };
    fonts.set(handle, font);
  }
  api.FPDFText_GetMatrix(textPage, index, out);
  const scale = api.FPDFText_GetFontSize(textPage, index);
  const [a = 0, b = 0, c = 0, d = 0] = pdfium.floats(4).map((entry) => entry * scale);
  const exact = (Math.atan2(b, a) * 180) / Math.PI;
  const square = Math.round(exact / 90) * 90;
  const size = Math.abs(a * d - b * c) / Math.hypot(a, b);
  const turn = UNSPACED_SCRIPT.test(text) && goesDown(pdfium, textPage, index, size) ? 270 : 360;
  // The text behind a scan leans as the scan does.
  const degrees = ((Math.abs(exact - square) < 4 ? square : Math.round(exact / 5) * 5) + turn) % 360;
  const frame = frames.get(degrees) ?? new Frame(degrees, box);
  frames.set(degrees, frame);
  return { font, size, degrees, frame, isInvisible: api.FPDFTextObj_GetTextRenderMode(object) === INVISIBLE_MODE };
}

/** Whether the next glyph stands directly under this one, as in vertical Japanese. */
function goesDown(pdfium: Pdfium, textPage: number, index: number, size: number): boolean {
  const { direct: api, out } = pdfium;
  api.FPDFText_GetCharOrigin(textPage, index, out, out + 8);
  const object = api.FPDFText_GetTextObject(textPage, index);
  if (api.FPDFText_GetTextObject(textPage, index + 1) !== object) return false;
  api.FPDFText_GetCharOrigin(textPage, index + 1, out + 16, out + 24);
  api.FPDFText_GetMatrix(textPage, index, out + 32);
  const isUpright = Math.abs(pdfium.float(9)) < 0.01 * Math.abs(pdfium.float(8));
  return (
    isUpright &&
    Math.abs(pdfium.double(2) - pdfium.double(0)) < 0.3 * size &&
    pdfium.double(1) - pdfium.double(3) > 0.5 * size
  );
}

/** Names say little, and a font that the file draws itself has neither a name nor a true size. */
function judgeByWidths(font: Font): void {
  const letters = [...font.widths.keys()].join("");
  const widths = [...font.widths.values()];
  const usual = median(widths);
  if (!usual) return;
  if (/[ijlrtf]/.test(letters) && /[mwnhoud]/.test(letters) && letters.length >= 5)
    font.isMonospaced ||= widths.every((width) => Math.abs(width / usual - 1) < 0.06);
  if (usual < 0.15 || usual > 1.5) font.scale = usual / 0.5;
}
