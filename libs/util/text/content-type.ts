import { MIMEType } from "node:util";
import { LRUCache } from "lru-cache";

export interface ContentType {
  /** The media type without its parameters. Empty where the header names none. */
  essence: string;
  /** How the body is read. XHTML is XML in its syntax and HTML in its meaning. */
  syntax: "html" | "xhtml" | "xml" | "other";
  charset: string | undefined;
}

/** Each response's type is asked for several times, and a crawl meets few. */
const recentTypes = new LRUCache<string, ContentType>({ max: 100, memoMethod: readHeader });

/** Reads a Content-Type header. A missing or invalid one means HTML; of several, the last counts, as in a browser. */
export function parseContentType(header = ""): Readonly<ContentType> {
  return recentTypes.memo(header);
}

function readHeader(header: string): ContentType {
  let essence = "";
  let charset: string | undefined;
  for (const value of header.split(",")) {
    const type = mimeTypeOf(value);
    if (!type || type.essence === "*/*") continue;
    charset = type.params.get("charset") ?? (type.essence === essence ? charset : undefined);
    essence = type.essence;
  }
  return { essence, syntax: syntaxOf(essence), charset };
}

function mimeTypeOf(value: string): MIMEType | null {
  try {
    return new MIMEType(value);
  } catch {
    return null;
  }
}

function syntaxOf(essence: string): ContentType["syntax"] {
  if (essence === "text/html" || essence === "") return "html";
  if (essence === "application/xhtml+xml") return "xhtml";
  return /[/+]xml$/.test(essence) ? "xml" : "other";
}
