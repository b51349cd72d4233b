import { lazyPackage } from "../../util/lazy-package.ts";

const htmlparser2 = lazyPackage<typeof import("htmlparser2")>("htmlparser2");

/** A sparse page, taken apart so that what it says is never confused with what it runs. */
export interface Outline {
  /** The title and the headings. */
  headings: string[];
  /** What a reader sees, without the title. */
  text: string;
  /** Ids, classes, addresses of what it loads, and inline scripts. */
  code: string;
  /** Whether it has a form field for something other than a CAPTCHA's answer, as a login or contact page does. */
  asksForData: boolean;
}

const MOST_ELEMENTS = 500;
const MOST_CHARACTERS = 2500;

const CODE_ATTRIBUTES = ["id", "class", "src", "action"];
const HEADING = /^(?:title|h1|h2)$/;
const INLINE = /^(?:a|b|i|em|strong|span)$/;

/** Null for a page with more in it than any block page has. */
export function outlineOf(html: string): Outline | null {
  const headings: string[] = [];
  const within = new Set<string>();
  let text = "";
  let code = "";
  let asksForData = false;
  let elements = 0;

  const parser = new (htmlparser2().Parser)({
    onopentag(name, attributes) {
      if (++elements > MOST_ELEMENTS) parser.pause();
      within.add(name);
      if (HEADING.test(name)) headings.push("");
      if (!INLINE.test(name)) text += " ";
      for (const attribute of CODE_ATTRIBUTES) code += ` ${attributes[attribute] ?? ""} `;
      asksForData ||= isDataField(name, attributes);
    },
    onclosetag(name) {
      within.delete(name);
      if (!INLINE.test(name)) text += " ";
    },
    ontext(part) {
      if (within.has("style")) return;
      if (within.has("script")) code += part;
      else if (!within.has("title")) text += part;
      if (within.has("title") || within.has("h1") || within.has("h2")) headings.push(`${headings.pop()}${part}`);
    },
  });
  parser.end(html);

  text = collapse(text);
  if (elements > MOST_ELEMENTS || text.length > MOST_CHARACTERS) return null;
  return { headings: headings.map(collapse).filter(Boolean), text, code, asksForData };
}

function isDataField(element: string, { type = "text", name = "", id = "" }: Record<string, string>): boolean {
  if (!/^(?:input|textarea|select)$/.test(element)) return false;
  return !/^(?:hidden|submit|button|checkbox)$/i.test(type) && !/captcha|challenge|answer/i.test(`${name} ${id}`);
}

function collapse(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
