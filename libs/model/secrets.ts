/**
 * A secret is stored as a marker, and its value is put in only as a request is sent. A page could spell a marker
 * too, so `secret()` signs its own with a nonce, and a request lists the names that came signed.
 */
import { randomBytes } from "node:crypto";
import querystring from "node:querystring";
import { UsageError } from "../util/errors.ts";
import { base64Spellings, type Echo, EchoFinder, type EchoOptions } from "./echoes.ts";
import { layersOf } from "./unescape.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

const NONCE = randomBytes(12).toString("hex");
const SIGNED_MARKER = new RegExp(`\\*secret\\.(\\w+)\\.${NONCE}\\*`, "g");
const MARKER = /\*secret\.(\w+)\*/g;
/** Where a secret was part of a base64 text, such as a cursor, its marker says how to put that part back. */
const ENCODED_MARKER = /\*secret\.(\w+)\*(?:(base64(?:url)?-[012])\*)?/g;

/** How much of a stream is held back, in case an echo begins in it and ends in what is still to come. */
const OVERLAP_BYTES = 64 * 1024;

/**
 * Stands for the environment variable `name` in a header, form, JSON body, URL query or proxy. The fetcher reads the
 * value as it sends the request, so it is never stored. It may be part of a longer string.
 */
export function secret(name: string): string {
  if (!/^[A-Za-z_]\w*$/.test(name)) {
    throw new UsageError(`secret() takes the name of an environment variable, such as "SHOP_TOKEN", not its value`);
  }
  return `*secret.${name}.${NONCE}*`;
}

/** Of a bundle, where a second import of `secret` has a number after its name. */
export function secretsNamedIn(code: string): string[] {
  return [...new Set(Array.from(code.matchAll(/\bsecret\d*\(\s*["'`](\w+)["'`]/g), ([, name = ""]) => name))];
}

/** Gives the text as it is stored, and adds the secrets that it uses to `names`. */
export function sealSecrets(text: string, names: Set<string>): string {
  if (!text.includes(NONCE)) return text;
  return text.replace(SIGNED_MARKER, (_, name: string) => {
    names.add(name);
    return `*secret.${name}*`;
  });
}

/** Stands in a stored response for the secrets that its site knows, which links and redirects to that site may use again. */
export const LENT_SECRETS = "creel-secrets";

export function lentSecrets(headers: Record<string, string>): string[] {
  return headers[LENT_SECRETS]?.split(" ") ?? [];
}

/** Makes the stored markers of `names` count as if the source had written them. */
export function signSecrets(text: string, names: readonly string[]): string {
  return text.replace(MARKER, (marker, name: string) => (names.includes(name) ? secret(name) : marker));
}

export function hasSecret(text: string): boolean {
  return text.search(MARKER) >= 0;
}

export function secretsIn(text: string): string[] {
  return hasSecret(text) ? Array.from(text.matchAll(MARKER), ([, name = ""]) => name) : [];
}

/** Also finds the markers that are written with escapes. */
export function secretsSpeltIn(text: string): string[] {
  return Array.from(layersOf(text), (layer) => secretsIn(layer.text)).flat();
}

/** The names of the query, form and JSON fields whose whole value is a secret. */
export function fieldsWithSecrets(text: string): string[] {
  return Array.from(text.matchAll(/([\w.-]{1,80})(?:=|":"|"\r\n\r\n)\*secret\.\w+\*/g), ([, field = ""]) => field);
}

/** A secret of digits may be a number in JSON, where its marker needs quotes. */
function isJsonNumber(text: string, { start, end }: Echo): boolean {
  const around = text.slice(Math.max(0, start - 8), end + 8);
  return /^\d+$/.test(text.slice(start, end)) && /(?<!\\)":\s*\d+\s*[,}]/.test(around);
}

function withMarkers(text: string, echoes: Echo[]): Buffer {
  const pieces = echoes.map((echo, index) => {
    const marker = `*secret.${echo.name}*${echo.encoding ? `${echo.encoding}*` : ""}`;
    return text.slice(echoes[index - 1]?.end ?? 0, echo.start) + (isJsonNumber(text, echo) ? `"${marker}"` : marker);
  });
  return Buffer.from(pieces.join("") + text.slice(echoes.at(-1)?.end ?? 0), "latin1");
}

export class Secrets {
  readonly #values = new Map<string, string>();
  #finder: EchoFinder | undefined;

  constructor(
    names: readonly string[],
    environment: Environment,
    private readonly options: EchoOptions = {},
  ) {
    for (const name of names) {
      const value = environment[name];
      if (!value) throw new UsageError(`the source uses secret("${name}"): set ${name} where the requests are sent`);
      this.#values.set(name, value);
    }
  }

  /** For one that comes to light only as the request is sent. */
  add(name: string, value: string): void {
    this.#values.set(name, value);
    this.#finder = undefined;
  }

  get isEmpty(): boolean {
    return this.#values.size === 0;
  }

  get areAscii(): boolean {
    return [...this.#values.values()].every((value) => Buffer.byteLength(value) === value.length);
  }

  reveal(text: string, encode: (value: string) => string = String): string {
    if (this.isEmpty) return text;
    return text.replace(ENCODED_MARKER, (marker, name: string, encoding = "") => {
      const value = this.#values.get(name);
      return value === undefined ? marker : encode((encoding && base64Spellings(value).get(encoding)) || value);
    });
  }

  /** A URL may be a secret as a whole, or hold one as a part. */
  revealUrl(url: string, encode: (value: string) => string = encodeURIComponent): string {
    return this.reveal(url, url.replace(MARKER, "") === "" ? String : encode);
  }

  /** Puts markers back into text that may echo a secret. */
  conceal(text: string): string {
    if (this.isEmpty) return text;
    const bytes = Buffer.from(text);
    const concealed = this.concealBytes(bytes);
    return concealed === bytes ? text : concealed.toString();
  }

  /** Gives the very same bytes where they echo no secret. */
  concealBytes(bytes: Buffer): Buffer {
    const text = bytes.toString("latin1");
    const echoes = this.#find(text);
    return echoes.length > 0 ? withMarkers(text, echoes) : bytes;
  }

  async *concealStream(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let held = "";
    for await (const chunk of chunks) {
      held += chunk.toString("latin1");
      if (held.length < 2 * OVERLAP_BYTES) continue;
      const limit = held.length - OVERLAP_BYTES;
      const echoes = this.#find(held).filter(({ start }) => start < limit + OVERLAP_BYTES / 2);
      const cut = Math.max(limit, echoes.at(-1)?.end ?? 0);
      yield withMarkers(held.slice(0, cut), echoes);
      held = held.slice(cut);
    }
    yield withMarkers(held, this.#find(held));
  }

  /** Also conceals a secret of any length that is a whole field of a query or a form. */
  concealFields(text: string): string {
    let concealed = this.conceal(text);
    for (const [name, value] of this.#values) {
      concealed = concealed.replace(/(?<==)[^&#\s"=]+/g, (field) =>
        [field, field.replaceAll("+", " ")].some((spelt) => querystring.unescape(spelt) === value)
          ? `*secret.${name}*`
          : field,
      );
    }
    return concealed;
  }

  #find(text: string): Echo[] {
    this.#finder ??= new EchoFinder(this.#values, this.options);
    return this.#finder.find(text);
  }
}
