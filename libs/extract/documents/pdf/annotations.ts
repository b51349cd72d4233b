/** What was filled in or typed over a page. It is kept apart from the page's own content. */
import { fact } from "../document.ts";
import { asSeen } from "../layout/right-to-left.ts";
import { type Run, runOf } from "../layout/sheet.ts";
import type { Corners, Frame } from "./frame.ts";
import type { Pdfium } from "./pdfium.ts";

export interface Answer {
  text: string;
  box: Corners;
}

const ANNOTATION = { freeText: 3, stamp: 13, widget: 20 };
const FIELD = { checkBox: 2, radioButton: 3, comboBox: 4, listBox: 5, text: 6 };
const HIDDEN_FLAGS = 0b10_0010;
const PASSWORD_FLAG = 1 << 13;
const MAX_OPTIONS = 1000;

/**
 * The values of a page's fields. Typed notes and stamps show what their appearance draws, so they are merged into the
 * page's content, and if `isRedrawn` the page must be loaded again.
 */
export function takeAnswers(pdfium: Pdfium, page: number, form: number): { answers: Answer[]; isRedrawn: boolean } {
  const { api, out } = pdfium;
  const answers: Answer[] = [];
  const undrawn: number[] = [];
  const count = api.FPDFPage_GetAnnotCount(page);
  for (let index = 0; index < count; index++) {
    const annotation = api.FPDFPage_GetAnnot(page, index);
    const type = api.FPDFAnnot_GetFlags(annotation) & HIDDEN_FLAGS ? 0 : api.FPDFAnnot_GetSubtype(annotation);
    let text: string | null = null;
    if (type === ANNOTATION.widget) text = fact(fieldValueOf(pdfium, form, annotation));
    if (type === ANNOTATION.freeText) text = fact(entryOf(pdfium, annotation, "Contents"));
    if (text && api.FPDFAnnot_GetRect(annotation, out)) answers.push({ text, box: pdfium.floats(4) });
    // A widget that belongs to no form has only its appearance.
    const isShown =
      type === ANNOTATION.freeText ||
      type === ANNOTATION.stamp ||
      (type === ANNOTATION.widget && api.FPDFAnnot_GetFormFieldType(form, annotation) < 0);
    if (text || !isShown || !api.FPDFAnnot_HasKey(annotation, "AP")) undrawn.push(index);
    api.FPDFPage_CloseAnnot(annotation);
  }
  if (undrawn.length === count) return { answers, isRedrawn: false };
  for (const index of undrawn.reverse()) api.FPDFPage_RemoveAnnot(page, index);
  return { answers, isRedrawn: api.FPDFPage_Flatten(page, 0) === 1 };
}

function entryOf(pdfium: Pdfium, annotation: number, key: string): string {
  return pdfium.text((buffer, bytes) => pdfium.api.FPDFAnnot_GetStringValue(annotation, key, buffer, bytes));
}

function fieldValueOf(pdfium: Pdfium, form: number, widget: number): string | undefined {
  const { api } = pdfium;
  const type = api.FPDFAnnot_GetFormFieldType(form, widget);
  // Tools that merge files often leave fields out of the form's list.
  if (type < 0)
    return entryOf(pdfium, widget, "FT") === "Tx" && !api.FPDFAnnot_HasKey(widget, "Ff")
      ? entryOf(pdfium, widget, "V")
      : undefined;
  if (type === FIELD.checkBox || type === FIELD.radioButton)
    return /^(?:Off)?$/.test(entryOf(pdfium, widget, "AS") || entryOf(pdfium, widget, "V")) ? "☐" : "☒";
  if (type === FIELD.comboBox || type === FIELD.listBox) {
    // The value is often a code, and the label is what shows.
    const count = Math.min(MAX_OPTIONS, api.FPDFAnnot_GetOptionCount(form, widget));
    const labels = Array.from({ length: count }, (_, option) => option)
      .filter((option) => api.FPDFAnnot_IsOptionSelected(form, widget, option))
      .map((option) =>
        pdfium.text((buffer, bytes) => api.FPDFAnnot_GetOptionLabel(form, widget, option, buffer, bytes)),
      );
    if (labels.length > 0) return labels.join(", ");
  } else if (type !== FIELD.text || api.FPDFAnnot_GetFormFieldFlags(form, widget) & PASSWORD_FLAG) return undefined;
  return pdfium.text((buffer, bytes) => api.FPDFAnnot_GetFormFieldValue(form, widget, buffer, bytes));
}

/** Each answer as a line at the top of its box, level with the label beside it if there is one. */
export function answerRuns(answers: Answer[], frame: Frame, printed: Run[], size: number): Run[] {
  return answers.map(({ text, box }, index) => {
    const { left, right, top, bottom } = frame.rectangle(box);
    const own = Math.min((top + bottom) / 2 + 0.3 * size, top + 1.4 * size);
    const label = printed
      .slice(0, 2000)
      .findLast((run) => run.left < left && Math.abs(run.baseline - own) < 0.8 * size);
    const end = Math.min(right - 1, left + 1 + 0.5 * size * text.length);
    const placed = { left: left + 0.2 * size, right: end, baseline: label?.baseline ?? own, size };
    return runOf(
      { ...placed, text: asSeen(text), order: label?.order ?? printed.length + index },
      { followsSpace: true },
    );
  });
}
