/** What a download is called. */
import { isUtf8 } from "node:buffer";
import querystring from "node:querystring";
import { lazyPackage } from "../../util/lazy-package.ts";
import { decodeAs } from "../../util/text/decode.ts";
import { encodingNamed } from "../../util/text/encode.ts";

const contentDisposition = lazyPackage<typeof import("content-disposition")>("content-disposition");
const postalMime = lazyPackage<typeof import("postal-mime")>("postal-mime");

const STRAY_PERCENT = /%(?![\da-f]{2})/i;
/** Where a header that was sent twice has been joined. */
const REPEAT = /,\s*(?=(?:attachment|inline)\s*(?:;|$)|filename\*?\s*=)/gi;
const WINDOWS_PATH = /(?<==\s*")(?:[a-z]:|\.\.?)\\[^"]*/i;
const INVISIBLE = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

type Parameters = Record<string, string | undefined>;

function parametersOf(header: string): Parameters {
  const mended = header
    // Some servers leave out the type, or the semicolon after it.
    .replace(/^(?:attachment|inline)?[,:]?/i, ";")
    .replace(REPEAT, ";")
    .replace(WINDOWS_PATH, (path) => path.replaceAll("\\", "/"))
    .replace(/^[^"]*"[^"]*$/, '$&"');
  return contentDisposition().parse(mended, { extended: false }).parameters;
}

/** Undefined where the escapes are not text in that charset. */
function unescaped(text: string, charset: string): string | undefined {
  const encoding = encodingNamed(charset);
  if (!encoding || STRAY_PERCENT.test(text)) return undefined;
  const octetOf = (_: string, hex: string) => String.fromCharCode(Number.parseInt(hex, 16));
  const bytes = Buffer.from(Buffer.from(text).toString("latin1").replace(/%(..)/g, octetOf), "latin1");
  return encoding === "UTF-8" && !isUtf8(bytes) ? undefined : decodeAs(bytes, encoding).text;
}

/** `filename*` by RFC 8187, or in numbered parts by RFC 2231. */
function extendedName(parameters: Parameters): string | undefined {
  let value = parameters["filename*"] ?? "";
  for (let index = 0; !parameters["filename*"]; index++) {
    const part = parameters[`filename*${index}*`] ?? parameters[`filename*${index}`]?.replaceAll("%", "%25");
    if (part === undefined) break;
    value += part;
  }
  const [, charset, text = ""] = /^(?:([\w-]*)'[\w-]*'|(?!.*'))(.*)$/s.exec(value) ?? [];
  return unescaped(text, charset || "utf-8");
}

/** Servers encode it as mail does, as a URL, or as if it had its star. */
function plainName({ filename = "" }: Parameters): string {
  const name = filename.replace(/^'(.*)'$/, "$1");
  if (/^utf-8''/i.test(name)) return extendedName({ "filename*": name }) ?? name;
  return name.includes("=?") ? postalMime().decodeWords(name) : (unescaped(name, "utf-8") ?? name);
}

function nameInUrl(url: string): string {
  const segment = new URL(url).pathname.split("/").findLast(Boolean) ?? "index";
  return unescaped(segment, "utf-8") ?? unescaped(segment, "windows-1252") ?? querystring.unescape(segment);
}

/** A server has no say in the folder. */
function baseName(name = ""): string {
  const last = name.split(/[/\\]/).at(-1) ?? "";
  return last.replace(INVISIBLE, "").trim().replace(/^\.+$/, "");
}

/** The name that the server gives, else the last segment of the URL. */
export function fileName(headers: Record<string, string>, url: string): string {
  const parameters = parametersOf(headers["content-disposition"] ?? "");
  return baseName(extendedName(parameters)) || baseName(plainName(parameters)) || baseName(nameInUrl(url)) || "index";
}
