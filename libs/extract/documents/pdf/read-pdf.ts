import { requestTime } from "../../../util/time-allowance.ts";
import { type DocumentContent, fact, NotInstalledError, pastLimit, Unreadable, type UnreadPage } from "../document.ts";
import { bulletsOf } from "../layout/bullets.ts";
import { runsOf } from "../layout/glyphs.ts";
import { readSheets } from "../layout/layout.ts";
import { type Sheet, usualSize, withEvenSizes } from "../layout/sheet.ts";
import { ILLEGIBLE, loadOcr, OCR_SECONDS_A_PAGE, whyTooLarge } from "../ocr/tesseract.ts";
import { answerRuns, takeAnswers } from "./annotations.ts";
import { drawingsOf } from "./drawings.ts";
import { Frame } from "./frame.ts";
import { type Pdfium, withPdfium } from "./pdfium.ts";
import { pictureOf, type Scan, scanOf } from "./scans.ts";
import { textOf } from "./text.ts";

const MAX_PAGES = 10_000;
const SECONDS_A_PAGE = 0.1;
const LOAD_ERROR = { password: 4, security: 5 };
const DYNAMIC_XFA_FORM = 2;

interface ReadPage {
  sheet: Sheet;
  scan: Scan | undefined;
  isGarbled: boolean;
}

export async function readPdf(bytes: Uint8Array): Promise<DocumentContent> {
  const { sheets, unreadPages, facts } = await withPdfium(async (pdfium) => {
    const file = new PdfFile(pdfium, bytes);
    const read = { ...(await readPages(file)), facts: file.facts() };
    file.close();
    return read;
  });
  const { headline, ...content } = readSheets(sheets);
  if (!content.text)
    throw new Unreadable(`is a PDF with no text to read${unreadPages[0] ? `: ${unreadPages[0].reason}` : ""}`);
  return { ...content, ...facts, title: facts.title ?? headline, ...(unreadPages.length > 0 && { unreadPages }) };
}

async function readPages(file: PdfFile): Promise<{ sheets: Sheet[]; unreadPages: UnreadPage[] }> {
  const { pageCount } = file;
  if (pageCount > MAX_PAGES) throw pastLimit(`is a PDF of ${pageCount.toLocaleString("en")} pages`, MAX_PAGES);
  requestTime(pageCount * SECONDS_A_PAGE);
  const pages: ReadPage[] = [];
  const unreadPages: UnreadPage[] = [];
  for (let number = 1; number <= pageCount; number++) {
    const page = file.read(number);
    if (page) pages.push(page);
    else unreadPages.push({ page: number, reason: "it is damaged" });
  }
  const scans = pages.filter(({ scan }) => scan);
  const wholeScans = scans.filter(({ scan }) => scan?.isWhole);
  const giveUp = (lost: ReadPage[], reason: string) => {
    for (const { sheet } of lost) unreadPages.push({ page: sheet.number, reason });
  };
  // Where there are too many, those that have nothing else come first.
  const wanted = whyTooLarge(scans.length, 0) ? wholeScans : scans;
  const tooLarge = whyTooLarge(wanted.length, Math.max(0, ...wanted.map(({ scan }) => scan?.pixels ?? 0)));
  if (tooLarge && wholeScans.length > pageCount / 2) throw new Unreadable(`is a scan ${tooLarge}`);
  const chosen = new Set(tooLarge ? [] : wanted);
  giveUp(
    scans.filter((page) => !chosen.has(page)),
    `its pictures need OCR, and are part of a scan ${tooLarge ?? whyTooLarge(scans.length, 0)}`,
  );
  requestTime(pageCount * SECONDS_A_PAGE + chosen.size * OCR_SECONDS_A_PAGE);
  for (const page of chosen) {
    try {
      if (!(await addRecognised(file, page))) giveUp([page], ILLEGIBLE);
    } catch (error) {
      if (!(error instanceof NotInstalledError) || page.scan?.isWhole) throw error;
      giveUp([page], error.message);
    }
  }
  return {
    sheets: pages.map(({ sheet }) => sheet),
    unreadPages: unreadPages.sort((first, second) => first.page - second.page),
  };
}

/** Adds to a sheet what OCR finds on its page, and says whether the page may now be taken as read. */
async function addRecognised(file: PdfFile, { sheet, scan, isGarbled }: ReadPage): Promise<boolean> {
  const recognise = await loadOcr();
  const found = recognise(file.picture(sheet.number, isGarbled));
  // Beside typed text, a picture that gives none is an illustration.
  if (!found) return !scan?.isWhole;
  const typed = sheet.runs.map((run) => ({ ...run, order: run.order - sheet.runs.length }));
  Object.assign(sheet, found, { runs: [...typed, ...found.runs] });
  return true;
}

class PdfFile {
  readonly pageCount: number;
  readonly #pdfium: Pdfium;
  readonly #bytes: number;
  readonly #document: number;
  readonly #formInfo: number;
  readonly #form: number;

  constructor(pdfium: Pdfium, bytes: Uint8Array) {
    const { api } = pdfium;
    this.#pdfium = pdfium;
    this.#bytes = pdfium.allocate(bytes.length);
    pdfium.memory.set(bytes, this.#bytes);
    this.#document = api.FPDF_LoadMemDocument(this.#bytes, bytes.length, "");
    if (!this.#document) {
      const isLocked = Object.values(LOAD_ERROR).includes(api.FPDF_GetLastError());
      throw new Unreadable(
        `is ${isLocked ? "an encrypted PDF that needs a password" : "a damaged PDF"}, so its text cannot be read`,
      );
    }
    if (api.FPDF_GetFormType(this.#document) === DYNAMIC_XFA_FORM)
      throw new Unreadable("is an XFA form, whose pages only Adobe's reader can make");
    this.pageCount = api.FPDF_GetPageCount(this.#document);
    this.#formInfo = api.PDFiumExt_OpenFormFillInfo();
    this.#form = api.PDFiumExt_InitFormFillEnvironment(this.#document, this.#formInfo);
  }

  facts(): Pick<DocumentContent, "title" | "author" | "date" | "language"> {
    const { api } = this.#pdfium;
    const info = (key: string) =>
      fact(this.#pdfium.text((buffer, bytes) => api.FPDF_GetMetaText(this.#document, key, buffer, bytes)));
    const language = fact(
      this.#pdfium.text((buffer, bytes) => api.EPDFCatalog_GetLanguage(this.#document, buffer, bytes)),
    );
    return { title: info("Title"), author: info("Author"), date: isoDateOf(info("CreationDate") ?? ""), language };
  }

  /** Nothing if the page cannot be loaded. */
  read(number: number): ReadPage | undefined {
    const pdfium = this.#pdfium;
    const { api, out } = pdfium;
    let page = api.FPDF_LoadPage(this.#document, number - 1);
    if (!page) return undefined;
    const { answers, isRedrawn } = takeAnswers(pdfium, page, this.#form);
    if (isRedrawn) {
      api.FPDF_ClosePage(page);
      page = api.FPDF_LoadPage(this.#document, number - 1);
    }
    api.FPDF_GetPageBoundingBox(page, out);
    const box = pdfium.floats(4);
    const text = textOf(pdfium, page, box);
    const directions = text.isGarbled
      ? []
      : [...text.glyphs].sort((first, second) => second[1].length - first[1].length);

    const frame = new Frame(directions[0]?.[0] ?? 90 * api.FPDFPage_GetRotation(page), box);
    const drawings = drawingsOf(pdfium, page, frame);
    api.FPDF_ClosePage(page);
    const [drawn = [], ...turned] = directions.map(([, glyphs], index) =>
      runsOf(glyphs, index === 0 ? drawings.rules : []),
    );
    const printed = text.isInvisible ? withEvenSizes(drawn) : [...drawn, ...bulletsOf(drawings.dots, drawn)];
    const runs = [...printed, ...answerRuns(answers, frame, printed, usualSize(printed))];
    const sheet = { number, width: frame.width, height: frame.height, runs, rules: drawings.rules, turned };
    return { sheet, scan: scanOf({ ...sheet, runs: printed }, drawings, text), isGarbled: text.isGarbled };
  }

  picture(number: number, withText: boolean) {
    const { api } = this.#pdfium;
    const page = api.FPDF_LoadPage(this.#document, number - 1);
    const picture = pictureOf(this.#pdfium, page, withText);
    api.FPDF_ClosePage(page);
    return picture;
  }

  close(): void {
    const { api } = this.#pdfium;
    api.PDFiumExt_ExitFormFillEnvironment(this.#form);
    api.PDFiumExt_CloseFormFillInfo(this.#formInfo);
    api.FPDF_CloseDocument(this.#document);
    this.#pdfium.free(this.#bytes);
  }
}

/** From the form `D:20260304100000+01'00'`, in which all after the year may be left out. */
function isoDateOf(written: string): string | null {
  const found = /^(?:D:)?(\d{4})(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?(?:([+-]\d\d)'?(\d\d)?)?/.exec(written);
  if (!found) return null;
  const [
    ,
    year,
    month = "01",
    day = "01",
    hour = "00",
    minute = "00",
    second = "00",
    zone = "+00",
    zoneMinutes = "00",
  ] = found;
  return new Date(`${year}-${month}-${day}T${hour}:${minute}:${second}${zone}:${zoneMinutes}`).toJSON();
}
