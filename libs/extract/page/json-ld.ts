import type { Document, Element } from "domhandler";
import { isPlainObject } from "../../util/json.ts";
import { lazyPackage } from "../../util/lazy-package.ts";
import { parseJson } from "../../util/parse-json.ts";
import { rawTextOf } from "./text.ts";
import { findElements } from "./tree.ts";

const repairer = lazyPackage<typeof import("jsonrepair")>("jsonrepair");

/** A comment before the data, or the markers of a comment or CDATA section around it. */
const MARKUP_AROUND = /^(?:<!--.*?-->(?=\s*[[{])|<!--|<!\[CDATA\[)|(?:-->|\]\]>)$/gs;

/** The time to repair a script grows faster than its length. */
const MAX_REPAIRED_LENGTH = 250_000;

/** The top-level objects of a page's JSON-LD scripts. */
export function readJsonLd(tree: Document): Record<string, unknown>[] {
  return findElements(tree, isJsonLd)
    .flatMap((script) => parseLeniently(rawTextOf(script)))
    .filter(isFilledObject);
}

export function isJsonLd(element: Element): boolean {
  return element.name === "script" && /^\s*application\/ld\+json\s*(?:;|$)/i.test(element.attribs.type ?? "");
}

function parseLeniently(source: string): unknown {
  try {
    return parseJson(source);
  } catch {
    return parseRepaired(source);
  }
}

/** Sites write these scripts with templates, so comments, trailing commas and raw line breaks are common. */
function parseRepaired(source: string): unknown {
  if (source.length > MAX_REPAIRED_LENGTH) return null;
  const { jsonrepair } = repairer();
  try {
    return parseJson(jsonrepair(source.trim().replace(MARKUP_AROUND, "")));
  } catch {
    // One broken script costs only itself.
    return null;
  }
}

function isFilledObject(value: unknown): value is Record<string, unknown> {
  return isPlainObject(value) && Object.keys(value).length > 0;
}
