/** What full-text search reads in a record, and in a query. */
import { storableText } from "../../util/json.ts";

type Data = Record<string, unknown>;

/** So that a part's words always fit in one tsvector, which holds 1 MB and 16,383 positions. */
const PART_LENGTH = 60_000;
const TITLE_LENGTH = 500;
const UNSPACED_SCRIPTS = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー]{1,200}/gu;

const words = new Intl.Segmenter("en", { granularity: "word" });
const languageNames = new Intl.DisplayNames("en", { type: "language" });

export function titleOf({ title, name }: Data): string | null {
  const found = [title, name].find((value) => typeof value === "string");
  return found === undefined ? null : found.slice(0, TITLE_LENGTH).toWellFormed();
}

/** The English name of a record's language, in lower case, which is how Postgres names its stemmers. */
export function languageOf({ language, lang }: Data): string | undefined {
  const code = /^[a-z]{2,3}(?![a-z])/i.exec(String(language ?? lang ?? ""))?.[0];
  return code && languageNames.of(code)?.toLowerCase().split(" ")[0];
}

function valuesIn(value: unknown): string[] {
  if (typeof value === "object") return Object.values(value ?? {}).flatMap(valuesIn);
  return typeof value === "boolean" ? [] : [String(value)];
}

/** Without the addresses of links, and the marks that would clutter a snippet. */
function proseOf(markdown: string): string {
  return markdown.replace(/\]\([^()\s]{0,2000}\)|!?\[|\*+|`+|^#+ |\\(?=\p{P})/gmu, "");
}

/** All of a record's text and numbers, prose first, in parts of bounded length. There is always a first. */
export function partsOf({ markdown, ...rest }: Data): string[] {
  // Beside Markdown, they are only places in it.
  if (markdown !== undefined) delete rest.anchors;
  const text = [...valuesIn(markdown ?? null).map(proseOf), ...valuesIn(rest)].join("\n");
  const parts: string[] = [];
  let start = 0;
  do {
    const piece = text.slice(start, start + PART_LENGTH);
    const lastGap = Math.max(piece.lastIndexOf(" "), piece.lastIndexOf("\n"));
    const length = piece.length === PART_LENGTH && lastGap > PART_LENGTH / 2 ? lastGap : PART_LENGTH;
    // Postgres's parser would skip whatever looks like a tag.
    parts.push(storableText(piece.slice(0, length)).replace(/<(?=\S)/g, "< "));
    start += length;
  } while (start < text.length);
  return parts;
}

/** Evens out what Postgres's parser leaves to the database's locale, or does not do: case, paths and unspaced scripts. */
export function asWords(text: string): string {
  return storableText(text)
    .normalize()
    .toLowerCase()
    .replace(/[/<>]/g, " ")
    .replace(UNSPACED_SCRIPTS, (run) => ` ${Array.from(words.segment(run), ({ segment }) => segment).join(" ")} `);
}

/** A minus excludes only the word or phrase right after it. Postgres gives up on a long row of them. */
export function asQuery(query: string): string {
  return asWords(query).replace(/-(?![\p{L}\p{N}]|"[\p{L}\p{N}])/gu, " ");
}
