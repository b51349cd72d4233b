/** anydoc has no place for some of what runs of text say. So that is spelt out in their XML before it reads them. */
import { decodeXML, escapeUTF8 } from "entities";
import { MAX_SCRIPT_LENGTH, type Script, scripted } from "../scripts.ts";
import type { Parts } from "./parts.ts";

const OOXML_TEXT_PART =
  /^(?:word\/(?:document\d*|footnotes|endnotes)|ppt\/(?:slides|notesSlides)\/\w+|xl\/(?:sharedStrings|worksheets\/\w+))\.xml$/;
const OOXML_TOKEN =
  /<(\/?)((?:[wa]:)?(?:r|t|rPr|rPrChange|rStyle|vertAlign|position|vanish|noBreakHyphen|sym|ruby|rt|rubyBase))(\s[^<>]*?)?\/?>([^<]*)/g;
/** The Symbol font from code 0x41, where it has Greek for Latin, and some of its signs. */
const SYMBOL_LETTERS = "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ";
const SIGNS: Record<string, string> = {
  ...{ "Symbol 2d": "−", "Symbol a3": "≤", "Symbol a5": "∞", "Symbol ae": "→", "Symbol b0": "°", "Symbol b1": "±" },
  ...{ "Symbol b3": "≥", "Symbol b4": "×", "Symbol b7": "•", "Symbol b8": "÷", "Symbol b9": "≠", "Symbol bb": "≈" },
  ...{
    "Wingdings a8": "☐",
    "Wingdings e0": "→",
    "Wingdings fb": "✗",
    "Wingdings fc": "✓",
    "Wingdings fd": "☒",
    "Wingdings fe": "☑",
  },
};

export function withPlainRuns(parts: Parts): Parts {
  const styles = characterStylesOf(parts.get("word/styles.xml")?.toString() ?? "");
  const rewritten = (name: string, part: Buffer): string | Buffer => {
    // A part in UTF-16 is left as it is.
    if (part.subarray(0, 4).includes(0)) return part;
    if (name === "mimetype") return part.toString().replace(/-(?:web|master|template)$/, "");
    if (name === "content.xml") return inOpenDocument(part.toString());
    return OOXML_TEXT_PART.test(name) ? inOoxml(part.toString(), styles) : part;
  };
  return new Map([...parts].map(([name, part]) => [name, Buffer.from(rewritten(name, part))]));
}

function characterStylesOf(xml: string): Map<string, Script | undefined> {
  const styles = xml.split("<w:style ").map((style) => ` ${style}`);
  return new Map(
    styles.map((style) => [
      attribute(style, "styleId"),
      scriptAt(attribute(/<w:vertAlign [^<>]*/.exec(style)?.[0] ?? "", "val")),
    ]),
  );
}

function scriptedXml(text: string, script: Script | undefined): string {
  return script && text.length <= MAX_SCRIPT_LENGTH ? escapeUTF8(scripted(decodeXML(text), script)) : text;
}

function attribute(attributes: string, name: string): string {
  return new RegExp(`[\\s:]${name}=["']([^"']*)`).exec(attributes)?.[1] ?? "";
}

function scriptAt(position: string): Script | undefined {
  return /^(?:super|[1-9])/.test(position) ? "raised" : /^(?:sub|-[1-9])/.test(position) ? "lowered" : undefined;
}

function inOoxml(xml: string, styles: Map<string, Script | undefined>): string {
  let script: Script | undefined;
  let [isHidden, isReading, isFormer] = [false, false, false];
  return xml.replace(OOXML_TOKEN, (token, slash: string, tag: string, attributes: string = "", text: string) => {
    const name = tag.replace(/^.:/, "");
    // A tracked change keeps the style that the run had before.
    if (name === "rPrChange") isFormer = !slash && !token.includes("/>");
    if (isFormer) return token;
    // The word under a phonetic guide is taken out of it, into the run's place.
    if (name === "ruby") return slash ? "<w:r>" : "</w:r>";
    if (name === "rt") isReading = !slash;
    if (name === "rt" || name === "rubyBase") return "";
    if (name === "r") [script, isHidden] = [undefined, false];
    if (slash) return token;
    if (name === "rStyle") script = styles.get(attribute(attributes, "val"));
    // A shift of a point or so only levels text with what is beside it.
    const isShifted = name === "position" && Math.abs(Number(attribute(attributes, "val"))) > 2;
    if (name === "vertAlign" || isShifted) script = scriptAt(attribute(attributes, "val"));
    if (tag === "a:rPr") script = scriptAt(attribute(attributes, "baseline"));
    if (name === "vanish") isHidden = !/^(?:0|false|off)$/.test(attribute(attributes, "val"));
    if (name === "noBreakHyphen" || name === "sym") {
      const sign = isHidden ? "" : name === "sym" ? symbolOf(attributes) : "-";
      return `<w:t>${scriptedXml(sign, script)}</w:t>${token}`;
    }
    if (name !== "t" || !text) return token;
    return token.slice(0, -text.length) + (isHidden || isReading ? "" : scriptedXml(text, script));
  });
}

function symbolOf(attributes: string): string {
  const [font, code] = [attribute(attributes, "font"), Number.parseInt(attribute(attributes, "char"), 16) & 0xff];
  return SIGNS[`${font} ${code.toString(16)}`] ?? (font === "Symbol" ? SYMBOL_LETTERS.charAt(code - 0x41) : "");
}

function inOpenDocument(xml: string): string {
  const scripts = new Map<string, Script | undefined>();
  for (const [, style = "", properties = ""] of xml.matchAll(
    /<style:style(\s[^<>]*)>\s*<style:text-properties(\s[^<>]*)>/g,
  ))
    scripts.set(attribute(style, "name"), scriptAt(attribute(properties, "text-position")));
  // A comment would be run into the text that it is about.
  const uncommented = xml
    .split("</office:annotation>")
    .map((piece, index, all) =>
      index < all.length - 1 ? piece.slice(0, piece.search(/<office:annotation[\s>]|$/)) : piece,
    )
    .join("");
  return uncommented
    .replace(/<text:page-number>[^<]*/g, "<text:page-number>")
    .replace(
      /(<text:span\s[^<>]*>)([^<]+)/g,
      (_, tag: string, text: string) => tag + scriptedXml(text, scripts.get(attribute(tag, "style-name"))),
    );
}
