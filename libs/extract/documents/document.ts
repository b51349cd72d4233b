import { CreelError } from "../../util/errors.ts";
import type { Anchor } from "../content/anchors.ts";
import type { Rendering } from "../content/render.ts";

/** A page of a PDF or a TIFF whose text is missing from the result. */
export interface UnreadPage {
  /** From 1. */
  page: number;
  reason: string;
}

export interface DocumentContent extends Rendering {
  title: string | null;
  author: string | null;
  date: string | null;
  language: string | null;
  anchors?: Anchor[];
  unreadPages?: UnreadPage[];
}

/** Why a file gives no text. The message goes on from the file's name, as in "is an encrypted PDF". */
export class Unreadable extends Error {}

/** The file may be sound, but this installation cannot read it. */
export class NotInstalledError extends CreelError {
  override name = "NotInstalledError";
}

/** A field of a file's metadata, on one line. */
export function fact(written: string | undefined): string | null {
  return (
    written
      ?.replace(/[\s\p{Cc}]+/gu, " ")
      .trim()
      .toWellFormed() || null
  );
}

export function pastLimit(what: string, limit: number, unit = ""): Unreadable {
  return new Unreadable(`${what}, past the limit of ${limit.toLocaleString("en")}${unit}`);
}
