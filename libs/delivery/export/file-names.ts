import { posix } from "node:path";

// File systems allow 255 bytes, and some of them are kept for a suffix.
const MAX_STEM_BYTES = 180;
const EXTENSION = /\.(?:tar\.)?[a-z\d]{1,12}$/i;
const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)/i;

/** A name from a site, made fit for any file system: not a path, not hidden, and not mistaken for an option. */
export function safeFileName(crawled: string, suffix = ""): string {
  const clean = posix
    .basename(crawled.replaceAll("\\", "/"))
    .normalize()
    .replace(/[\p{C}\p{Zl}\p{Zp}<>:"|?*]/gu, "_");
  const extension = EXTENSION.exec(clean.slice(1))?.[0] ?? "";
  const start = clean.slice(0, clean.length - extension.length).replace(/^[\s.~-]+/, "");
  const { read } = new TextEncoder().encodeInto(start, new Uint8Array(MAX_STEM_BYTES));
  const stem = start.slice(0, read).replace(/[\s.]+$/, "") || "download";
  return `${WINDOWS_DEVICE.test(stem) ? "_" : ""}${stem}${suffix}${extension}`;
}
