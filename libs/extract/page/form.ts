/** The request that a browser sends for a form, by the HTML standard's form submission algorithm. */
import type { Element } from "domhandler";
import { ENCTYPES, type Enctype, type FormEntry, type FormFile, urlEncoded } from "../../model/form.ts";
import { CreelError } from "../../util/errors.ts";
import { encodingNamed, outputEncoding } from "../../util/text/encode.ts";
import { quote } from "../../util/text/quote.ts";
import type { PageDocument } from "./document.ts";
import { checkedRadios, entriesOf, isCheckable, isDisabled, isSubmitButton } from "./form-controls.ts";
import { closest, formOwnerOf, isControl } from "./form-owner.ts";
import { isHttp } from "./urls.ts";

export type FormValue = string | number | boolean | FormFile;

/** By field name. `true` and `false` tick and clear a checkbox, `null` leaves a field out, and `undefined` as it is. */
export type FormValues = Record<string, FormValue | FormValue[] | null | undefined>;

export interface FormOptions {
  /** A selector for the button to click, or `false` for none. Default: the form's first submit button. */
  click?: string | false;
  /** The URL to send it to, where a script would set one. */
  action?: string;
}

/** A request, for `follow`. A GET form has its fields in the URL. */
export interface FormRequest {
  url: string;
  method: "GET" | "POST";
  charset: string;
  headers?: { origin: string };
  form?: FormEntry[];
  enctype?: Enctype;
}

/** A page's forms and their controls. */
export class Forms {
  #ids: Map<string | undefined, Element> | undefined;

  constructor(
    private readonly url: string,
    private readonly document: PageDocument,
  ) {}

  request(selector: string, values: FormValues, { click, action }: FormOptions): FormRequest {
    const [match, form] = this.#formAt(selector);
    const controls = this.document.find(this.document.root, (one) => isControl(one) && this.#ownerOf(one) === form);
    const buttons = controls.filter(isSubmitButton);
    const submitter =
      click === undefined
        ? defaultButton(buttons.includes(match) ? [match] : buttons, values)
        : this.#clicked(click, buttons);
    const setting = (name: string) => submitter?.attribs[`form${name}`] ?? form.attribs[name];

    const method = setting("method")?.toLowerCase();
    const written = action ?? setting("action");
    const url = this.#actionUrl(written);
    if (method === "dialog") throw new CreelError(`The form ${quote(selector)} closes a dialog, and sends nothing.`);
    if (!url) {
      throw new CreelError(
        `The form ${quote(selector)} is sent to ${quote(written ?? this.url)}, which is no HTTP URL. ` +
          `If a script sends it, give form() that URL as { action }.`,
      );
    }

    const charset = this.#charsetOf(form);
    const entries = filledIn(controls, values, submitter, charset);
    if (method !== "post") {
      return { url: `${url.href.replace(/\?.*/, "")}?${urlEncoded(entries, charset)}`, method: "GET", charset };
    }
    const enctype = ENCTYPES.find((type) => type === setting("enctype")?.toLowerCase()) ?? ENCTYPES[0];
    const page = new URL(this.url);
    const origin = page.protocol === "https:" && url.protocol === "http:" ? "null" : page.origin;
    return { url: url.href, method: "POST", headers: { origin }, form: entries, enctype, charset };
  }

  /** The charset that the site expects of fields that are sent from this page to a URL. */
  charsetFor(href: string): string {
    const { syntax } = this.document.contentType;
    const target = this.#actionUrl(href);
    if (!target || (syntax !== "html" && syntax !== "xhtml")) return "UTF-8";
    const forms = this.document.find(this.document.root, ({ name }) => name === "form");
    const actions = forms.map((form) => this.#actionUrl(form.attribs.action));
    const exact = actions.findIndex((action) => action?.href === target.href);
    const near = actions.findIndex((action) => action?.host === target.host && action.pathname === target.pathname);
    const form = forms[exact] ?? forms[near];
    if (form) return this.#charsetOf(form);
    return target.hostname === URL.parse(this.url)?.hostname ? outputEncoding(this.document.siteEncoding) : "UTF-8";
  }

  /** The first match that is a form, is part of one or holds one, and that form. */
  #formAt(selector: string): [match: Element, form: Element] {
    const isForm = ({ name }: Element) => name === "form";
    for (const match of this.document.select(selector, this.document.root)) {
      const form = isControl(match)
        ? this.#ownerOf(match)
        : (closest(match, isForm) ?? this.document.find(match, isForm, 1)[0]);
      if (form) return [match, form];
    }
    throw new CreelError(`No form on ${this.url} matches ${quote(selector)}.`);
  }

  #ownerOf(control: Element): Element | undefined {
    return formOwnerOf(control, (id) => {
      this.#ids ??= new Map(
        this.document
          .find(this.document.root, ({ attribs }) => Boolean(attribs.id))
          .reverse()
          .map((element) => [element.attribs.id, element]),
      );
      return this.#ids.get(id);
    });
  }

  #clicked(click: string | false, buttons: Element[]): Element | undefined {
    if (click === false) return undefined;
    const own = new Set(buttons);
    const matches = this.document.select(click, this.document.root);
    const button = matches.map((match) => closest(match, (one) => own.has(one))).find(Boolean);
    if (!button) throw new CreelError(`No submit button of the form matches ${quote(click)}.`);
    return button;
  }

  /** With no action, a form goes to the page itself, whatever `<base>` says. */
  #actionUrl(action: string | undefined): URL | null {
    const href = action?.trim() ? this.document.urls.target(action) : this.url;
    return href && isHttp(href) ? new URL(href) : null;
  }

  #charsetOf({ attribs }: Element): string {
    // Sites also separate the labels with commas, which browsers allow.
    const accepted = attribs["accept-charset"]?.split(/[\s,]+/).map(encodingNamed);
    return outputEncoding(accepted?.find(Boolean) ?? this.document.siteEncoding);
  }
}

/** A value for a button's name says which button is meant, since no browser sends two. */
function defaultButton(buttons: Element[], values: FormValues): Element | undefined {
  const given = ({ attribs: { name = "" } }: Element) => (Object.hasOwn(values, name) ? values[name] : undefined);
  const named = buttons.filter((button) => (given(button) ?? false) !== false);
  return (
    named.find((button) => String(given(button)) === button.attribs.value) ??
    named[0] ??
    buttons.find((button) => !isDisabled(button)) ??
    // A script enables it once the fields are filled in.
    buttons[0]
  );
}

/** A given value takes the place of its name's first control, and one that has no control goes last. */
function filledIn(controls: Element[], values: FormValues, submitter: Element | undefined, charset: string) {
  const submission = { submitter, charset, radios: checkedRadios(controls) };
  const given = new Map(Object.entries(values).filter(([, value]) => value !== undefined));
  const waiting = new Set(given.keys());
  const take = (name: string): FormEntry[] => {
    if (!waiting.delete(name)) return [];
    const namesakes = controls.filter(({ attribs }) => attribs.name === name);
    const value = given.get(name) ?? [];
    if (typeof value === "boolean" && namesakes.some((one) => isCheckable(one) || isSubmitButton(one))) {
      // Frameworks put a hidden "0" beside a checkbox, which is sent either way.
      const box = namesakes.find(isCheckable);
      return namesakes.flatMap((one): FormEntry[] => {
        if (one === box) return value ? [[name, box.attribs.value ?? "on"]] : [];
        return isCheckable(one) || (!value && isSubmitButton(one)) ? [] : entriesOf(one, submission);
      });
    }
    return [value].flat().map((one) => [name, typeof one === "object" ? one : String(one)]);
  };
  const entries = controls.flatMap((control) => {
    const { name = "" } = control.attribs;
    const own = entriesOf(control, submission).filter(([sent]) => !given.has(sent));
    return [...take(name), ...own];
  });
  return [...entries, ...[...waiting].flatMap(take)].map(
    ([name, value]): FormEntry => [withCrlf(name), typeof value === "string" ? withCrlf(value) : value],
  );
}

function withCrlf(text: string): string {
  return text.replace(/\r\n?|\n/g, "\r\n");
}
