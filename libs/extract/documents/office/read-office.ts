import { formatFromBytes, initSync, type Document as Model, toDocument } from "@firecrawl/anydoc-wasm";
import { decodeXML } from "entities";
import { zipSync } from "fflate";
import { codeOf, messageOf } from "../../../util/errors.ts";
import { requestTime } from "../../../util/time-allowance.ts";
import type { Keeping } from "../../content/addresses.ts";
import { boxesIn, isHeading, outlineOf, textIn } from "../../content/outline.ts";
import { render } from "../../content/render.ts";
import { type DocumentContent, fact, pastLimit, Unreadable } from "../document.ts";
import { readPackageFile } from "../package-file.ts";
import { elementsOf } from "./elements.ts";
import { type Parts, partsOf } from "./parts.ts";
import { withPlainRuns } from "./plain-runs.ts";

/** More would not fit in a handler's memory. */
const MAX_PIECES = 250_000;
const PIECES_A_SECOND = 5000;
/** A cell's value, a run of text or a paragraph. The strings that a workbook's cells share are not counted again. */
const PIECE = /<(?:v|t|w:t|a:t|w:p|a:p|text:p|text:h|p)[\s>/]/g;

initSync({ module: readPackageFile("@firecrawl/anydoc-wasm/anydoc_wasm_bg.wasm") });

export async function readOffice(bytes: Buffer, url: string, keeping?: Keeping): Promise<DocumentContent> {
  const parts = bytes.toString("latin1", 0, 2) === "PK" ? await partsOf(bytes) : undefined;
  const pieces = parts ? countPieces(parts) : 0;
  if (pieces > MAX_PIECES) throw pastLimit(`has ${pieces.toLocaleString("en")} cells and pieces of text`, MAX_PIECES);
  requestTime(pieces / PIECES_A_SECOND);
  const body = outlineOf(elementsOf(modelOf(parts ? repacked(parts) : bytes)));
  const content = render(body, (href) => URL.parse(href, url)?.href ?? null, keeping);
  if (!content.markdown) throw new Unreadable("is an Office file with no text to read");

  const metadata = (parts?.get("docProps/core.xml") ?? parts?.get("meta.xml"))?.toString() ?? "";
  const field = (name: string) =>
    fact(decodeXML(new RegExp(`<${name}(?:\\s[^<>]*)?>([^<]*)`).exec(metadata)?.[1] ?? ""));
  const [heading] = boxesIn(body, isHeading);
  const created = field("dcterms:created") ?? field("meta:creation-date") ?? "";
  return {
    ...content,
    title: field("dc:title") ?? fact(heading && textIn(heading)),
    author: field("meta:initial-creator") ?? field("dc:creator"),
    date: /^\d{4}-\d\d-\d\dT/.test(created)
      ? new Date(/Z|[+-]\d\d:\d\d$/.test(created) ? created : `${created}Z`).toJSON()
      : null,
    language: field("dc:language"),
  };
}

function countPieces(parts: Parts): number {
  let count = 0;
  for (const [name, part] of parts) {
    if (name !== "xl/sharedStrings.xml") for (const _ of part.toString("latin1").matchAll(PIECE)) count++;
  }
  return count;
}

function repacked(parts: Parts): Uint8Array {
  return zipSync(Object.fromEntries(withPlainRuns(parts)), { level: 0 });
}

function modelOf(bytes: Uint8Array): Model {
  try {
    return toDocument(bytes, formatFromBytes(bytes));
  } catch (error) {
    const code = codeOf(error);
    if (code === "encrypted") throw new Unreadable("is an encrypted Office file that needs a password");
    if (code === "unsupported") throw new Unreadable("has no text to read: it is an archive, and not an Office file");
    throw new Unreadable(
      `is ${code === "resourceLimit" ? "too large an" : "a damaged"} Office file (${messageOf(error)})`,
    );
  }
}
