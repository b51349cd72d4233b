/** What each control of a form sends if nobody touches it, by the HTML standard's "constructing the entry list". */
import { type Element, isTag } from "domhandler";
import type { FormEntry } from "../../model/form.ts";
import { closest } from "./form-owner.ts";
import { rawTextOf } from "./text.ts";
import { findElements } from "./tree.ts";

const FLOAT = /^-?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?$/i;
const MONTH = String.raw`\d{4,}-(?:0[1-9]|1[0-2])`;
const DATE = String.raw`${MONTH}-(?:0[1-9]|[12]\d|3[01])`;
const TIME = String.raw`(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,3})?)?`;

/** An input of these types is empty unless its value has this form. */
const VALUE_FORMS = new Map([
  ["number", FLOAT],
  ["date", new RegExp(`^${DATE}$`)],
  ["month", new RegExp(`^${MONTH}$`)],
  ["week", /^\d{4,}-W(?:0[1-9]|[1-4]\d|5[0-3])$/],
  ["time", new RegExp(`^${TIME}$`)],
  ["datetime-local", new RegExp(`^${DATE}[T ]${TIME}$`)],
]);
const RIGHT_TO_LEFT = /^\P{L}*[\p{sc=Arab}\p{sc=Hebr}\p{sc=Syrc}\p{sc=Thaa}\p{sc=Nkoo}]/u;

/** An input's or a button's type, or else the element's name. */
export function typeOf({ name, attribs }: Element): string {
  const type = attribs.type?.toLowerCase();
  if (name === "button") return type === "reset" || type === "button" ? type : "submit";
  return name === "input" ? (type ?? "text") : name;
}

export function isSubmitButton(control: Element): boolean {
  return typeOf(control) === "submit" || typeOf(control) === "image";
}

export function isCheckable(control: Element): boolean {
  return typeOf(control) === "checkbox" || typeOf(control) === "radio";
}

export function isDisabled(control: Element): boolean {
  return "disabled" in control.attribs || closest(control, isDisabledByParent) !== undefined;
}

function isDisabledByParent(element: Element): boolean {
  const { parent } = element;
  if (!parent || !isTag(parent)) return false;
  if (parent.name === "datalist") return true;
  if (parent.name !== "fieldset" || !("disabled" in parent.attribs)) return false;
  return element.name !== "legend" || element !== parent.children.find((one) => isTag(one) && one.name === "legend");
}

/** Of each group of radio buttons, the last that is marked as checked. */
export function checkedRadios(controls: Element[]): Set<Element> {
  const checked = controls.filter((control) => typeOf(control) === "radio" && "checked" in control.attribs);
  return new Set(new Map(checked.map((radio) => [radio.attribs.name, radio])).values());
}

export interface Submission {
  submitter: Element | undefined;
  radios: Set<Element>;
  charset: string;
}

export function entriesOf(control: Element, submission: Submission): FormEntry[] {
  const { name, dirname } = control.attribs;
  const isClicked = control === submission.submitter;
  if (isClicked && typeOf(control) === "image") return ["x", "y"].map((axis) => [name ? `${name}.${axis}` : axis, "0"]);
  if (!name || (!isClicked && (isSubmitButton(control) || isDisabled(control)))) return [];
  const entries = valuesOf(control, submission).map((value): FormEntry => [name, value]);
  const hasDirection = dirname && control.name !== "select" && !isCheckable(control) && entries.length > 0;
  return hasDirection ? [...entries, [dirname, directionOf(control, String(entries[0]?.[1]))]] : entries;
}

function valuesOf(control: Element, { radios, charset }: Submission): FormEntry[1][] {
  const { name, value, checked } = control.attribs;
  switch (typeOf(control)) {
    case "button":
    case "reset":
      return [];
    case "submit":
      return [value ?? (control.name === "input" ? "Submit" : "")];
    case "checkbox":
      return checked === undefined ? [] : [value ?? "on"];
    case "radio":
      return radios.has(control) ? [value ?? "on"] : [];
    case "hidden":
      return [name?.toLowerCase() === "_charset_" ? charset : (value ?? "")];
    case "file":
      return [{ filename: "", content: "" }];
    default:
      if (control.name === "select") return selectedValues(control);
      return [control.name === "textarea" ? rawTextOf(control) : sanitisedValue(control)];
  }
}

function selectedValues(select: Element): string[] {
  const options = findElements(select, ({ name }) => name === "option");
  const isEnabled = (option: Element) =>
    !closest(option, ({ name, attribs }) => name.startsWith("opt") && "disabled" in attribs);
  let selected = options.filter(({ attribs }) => "selected" in attribs);
  if (!("multiple" in select.attribs)) {
    const isDropDown = !(Number.parseInt(select.attribs.size ?? "", 10) > 1);
    selected = selected.length === 0 && isDropDown ? options.filter(isEnabled).slice(0, 1) : selected.slice(-1);
  }
  // Unlike trim(), this leaves no-break spaces.
  const label = (option: Element) =>
    rawTextOf(option)
      .replace(/[\t\n\f\r ]+/g, " ")
      .replace(/^ | $/g, "");
  return selected.filter(isEnabled).map((option) => option.attribs.value ?? label(option));
}

function sanitisedValue(input: Element): string {
  const type = typeOf(input);
  const { value = "" } = input.attribs;
  const form = VALUE_FORMS.get(type);
  if (form) return form.test(value) ? value.replace(" ", "T") : "";
  if (type === "range") return rangeValue(input);
  if (type === "color") return /^#[\da-f]{6}$/i.test(value) ? value.toLowerCase() : "#000000";
  const line = value.replace(/[\r\n]/g, "");
  if (type !== "email" && type !== "url") return line;
  const items = type === "email" && "multiple" in input.attribs ? line.split(",") : [line];
  return items.map((item) => item.trim()).join(",");
}

/** A slider stands within its range and on a step, by default in the middle. */
function rangeValue({ attribs }: Element): string {
  const number = (name: string) => (FLOAT.test(attribs[name] ?? "") ? Number(attribs[name]) : undefined);
  const min = number("min") ?? 0;
  const max = Math.max(min, number("max") ?? 100);
  const wanted = Math.min(max, Math.max(min, number("value") ?? (min + max) / 2));
  if (attribs.step?.toLowerCase() === "any") return String(wanted);
  const step = Math.max(0, number("step") ?? 1) || 1;
  const base = number("min") ?? number("value") ?? 0;
  const nearest = Number((base + Math.round((wanted - base) / step) * step).toPrecision(15));
  return String(Number((nearest > max ? nearest - step : nearest).toPrecision(15)));
}

function directionOf(control: Element, value: string): string {
  const setter = closest(control, ({ attribs }) => /^(?:ltr|rtl|auto)$/i.test(attribs.dir ?? ""));
  const direction = setter?.attribs.dir?.toLowerCase() ?? "ltr";
  if (!setter || direction !== "auto") return direction;
  return RIGHT_TO_LEFT.test(setter === control ? value : rawTextOf(setter)) ? "rtl" : "ltr";
}
