/** Finds where a text repeats a secret, however it is spelt. Texts are bytes, held as Latin-1. */
import { legacySpellings } from "../util/text/encode.ts";
import { layersOf, utf8Bytes } from "./unescape.ts";

/** A shorter value could match by chance, so it counts only where the text around it says what it is. */
const MIN_DISTINCTIVE_LENGTH = 8;
const CONTEXT_LENGTH = 80;
const CREDENTIAL_FIELD = /pass(?:word|wd|code|phrase)?|pwd?|pin|key|token|secret|auth(?:orization)?/.source;
const ASSIGNMENT = /(?:=["']?|["']\s*:\s*["']?|["']?[^<>]*\svalue=["']?)/.source;
const BASIC_CREDENTIAL = /(?<=\bBasic\+)[a-z\d+/]{2,}={0,2}/gi;

export interface Echo {
  start: number;
  end: number;
  name: string;
  /** Set where it is the secret's part of a longer base64 text. One of the keys of `base64Spellings`. */
  encoding?: string | undefined;
}

interface Spelling extends Pick<Echo, "name" | "encoding"> {
  bytes: string;
  needsContext: boolean;
}

/** The characters of a base64 text that a value alone decides, for each of the three places where it may begin. */
export function base64Spellings(value: string): Map<string, string> {
  const spellings = new Map<string, string>();
  for (const alphabet of ["base64", "base64url"] as const) {
    for (const lead of [0, 1, 2]) {
      const bytes = Buffer.from(" ".repeat(lead) + value);
      const decided = bytes.toString(alphabet).slice(Math.ceil((lead * 4) / 3), Math.floor((bytes.length * 4) / 3));
      spellings.set(`${alphabet}-${lead}`, decided);
    }
  }
  return spellings;
}

/** Forms write a space as a plus, and servers read a plus as a space. */
function foldSpaces(text: string): string {
  const bytes = Buffer.from(text, "latin1");
  for (let at = 0; at < bytes.length; at++) if (bytes[at] === 0x20) bytes[at] = 0x2b;
  return bytes.toString("latin1");
}

function spellingsOf(name: string, value: string, minLength: number): Spelling[] {
  const needsContext = value.length < minLength;
  // As UTF-8, as that misread for Latin-1 and encoded again, and as a form in a legacy charset sends it.
  const encoded = [utf8Bytes(value), utf8Bytes(utf8Bytes(value)), ...legacySpellings(value)];
  // What looks like an escape within a secret is taken off along with the page's own.
  const unescaped = encoded
    .flatMap((bytes) => Array.from(layersOf(bytes), ({ text }) => text))
    .filter((bytes) => bytes.length >= Math.min(value.length, MIN_DISTINCTIVE_LENGTH / 2));
  const spellings = new Map<string, Spelling>();
  for (const bytes of unescaped.map(foldSpaces)) spellings.set(bytes, { name, bytes, needsContext });
  for (const [encoding, bytes] of value.length < MIN_DISTINCTIVE_LENGTH ? [] : base64Spellings(value)) {
    spellings.set(`${encoding} ${bytes}`, { name, bytes, needsContext, encoding });
  }
  return [...spellings.values()];
}

/** In order, with those that overlap joined under the name of the first and longest. */
function joined(echoes: Echo[]): Echo[] {
  const result: Echo[] = [];
  for (const echo of echoes.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const last = result.at(-1);
    if (last && echo.start < last.end) last.end = Math.max(last.end, echo.end);
    else result.push(echo);
  }
  return result;
}

export interface EchoOptions {
  /** Values this long count wherever they are. */
  minLength?: number;
  /** A shorter one counts as the whole value of these fields, as of those that are named like a credential. */
  fields?: readonly string[];
}

export class EchoFinder {
  readonly #spellings: Spelling[];
  readonly #fieldBefore: RegExp;

  /** `values` are by name. */
  constructor(
    private readonly values: ReadonlyMap<string, string>,
    { minLength = MIN_DISTINCTIVE_LENGTH, fields = [] }: EchoOptions = {},
  ) {
    this.#spellings = [...values].flatMap(([name, value]) => spellingsOf(name, value, minLength));
    const names = [CREDENTIAL_FIELD, ...fields.map((field) => `\\b${field.replace(/\W/g, "\\$&")}`)];
    this.#fieldBefore = new RegExp(`(?:(?:${names.join("|")})${ASSIGNMENT}|\\bBearer )$`, "i");
  }

  find(original: string): Echo[] {
    const echoes: Echo[] = [];
    for (const layer of layersOf(original)) {
      const text = foldSpaces(layer.text);
      const add = (at: number, length: number, name: string, encoding?: string): void => {
        const [start, end] = layer.original(at, at + length);
        echoes.push({ start, end, name, encoding });
      };
      for (const { 0: token, index } of text.matchAll(BASIC_CREDENTIAL)) {
        const name = this.#secretInBasic(token);
        if (name) add(index, token.length, name);
      }
      for (const { bytes, name, encoding, needsContext } of this.#spellings) {
        for (let at = text.indexOf(bytes); at >= 0; at = text.indexOf(bytes, at + bytes.length)) {
          if (!needsContext || this.#isFieldValue(layer.text, at, at + bytes.length))
            add(at, bytes.length, name, encoding);
        }
      }
    }
    return joined(echoes);
  }

  #isFieldValue(text: string, start: number, end: number): boolean {
    if (/[\w.-]/.test(text.charAt(end))) return false;
    return this.#fieldBefore.test(text.slice(Math.max(0, start - CONTEXT_LENGTH), start));
  }

  #secretInBasic(token: string): string | undefined {
    const pair = Buffer.from(token, "base64").toString();
    const colon = pair.indexOf(":");
    const parts = colon < 0 ? [] : [pair, pair.slice(0, colon), pair.slice(colon + 1)];
    return [...this.values].find(([, value]) => parts.includes(value))?.[0];
  }
}
