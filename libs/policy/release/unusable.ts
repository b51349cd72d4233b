/** Decides whether a response with a good status is really its page. What the handler made of one that is not is dropped. */
import { type Ending, skipped } from "../../model/request.ts";
import type { PageTraits, Sign } from "../../model/results.ts";
import { isSamePlace } from "./addresses.ts";
import { type Age, isSitesWord } from "./patience.ts";

/** A page as it last served a release. */
export interface Served {
  /** After redirects. */
  url: string;
  sha256: string | null;
  traits: PageTraits;
}

export interface Reading {
  askedUrl: string;
  /** After redirects. */
  url: string;
  sha256: string | null;
  size: number;
  traits: PageTraits;
  /** Its handler threw, or gave records that were rejected. */
  hasFaults: boolean;
  /** The first redirect, if any, was a 301 or 308. */
  movedForGood: boolean;
  /** Its redirects end at a URL that served the last release in its own right. */
  landsOnOtherPage: boolean;
  /** For each record that it gave: how that compares with what the last release has from this page. */
  records: ("same" | "changed" | "new")[];
}

export interface History {
  served: Served | null;
  /** The signs that released pages of its handler have. Null where there are no such pages. */
  usualSigns: readonly Sign[] | null;
  lostFor: Age | null;
}

/** A page that is new, and longer than this, is taken for an article about an error. */
const NOTICE_BYTES = 16 * 1024;

/** The causes with which such pages are skipped. */
export const UNUSABLE_CAUSES = ["partial", "empty", "cut", "notice", "notFound", "login", "redirect", "type"];

function isNewPlace({ askedUrl, url }: Reading, served: Served | null): boolean {
  return url !== askedUrl && !isSamePlace(url, served?.url ?? askedUrl);
}

/** What no site means as a page's content, however long it lasts. */
function plainFault(reading: Reading, isNew: (sign: Sign) => boolean, served: Served | null): Ending | null {
  if (isNew("partial")) return skipped("partial", "it gave only a part of its body (HTTP 206)");
  if (isNew("empty") && reading.sha256 !== served?.sha256) return skipped("empty", "its body is empty");
  if (reading.records.includes("same") || (served && reading.url === served.url && reading.url !== reading.askedUrl))
    return null;
  if (isNew("login") && reading.traits.login && reading.sha256 !== served?.sha256)
    return skipped("login", `it ends at a login form, ${reading.url}`);
  return isNew("home") ? skipped("redirect", `it redirects to the home page, ${reading.url}`) : null;
}

function strayRedirect(reading: Reading, served: Served): Ending | null {
  if (!isNewPlace(reading, served) || reading.records.some((record) => record !== "new")) return null;
  // A page that has always redirected, as /latest does, may lead anywhere.
  if (served.url !== reading.askedUrl || (reading.movedForGood && !reading.landsOnOtherPage)) return null;
  return skipped("redirect", `it now redirects to ${reading.url}, which is not its own page`);
}

/** A cut takes the page's end, so one that still gives as much, and ends on the same record, has only been restyled. */
function givesAllItDid({ traits, records }: Reading, { traits: before }: Served): boolean {
  return traits.records >= before.records && traits.links >= before.links && (records.at(-1) ?? "same") === "same";
}

function changedType(reading: Reading, { traits: before }: Served): Ending | null {
  const { traits, records } = reading;
  const isHtml = !traits.signs?.includes("notHtml");
  if (isHtml !== Boolean(before.signs?.includes("notHtml"))) return null;
  if (records.includes("same") || (before.records === 0 && traits.links > 0)) return null;
  return skipped("type", isHtml ? "it has turned into HTML" : "it used to be HTML, and has another type now");
}

/** What is nearly always a fault, but is believed once it has lasted. */
function likelyFault(reading: Reading, isNew: (sign: Sign) => boolean, served: Served | null): Ending | null {
  const { traits, sha256, size, records, hasFaults } = reading;
  const moved = served && (strayRedirect(reading, served) ?? changedType(reading, served));
  if (moved || sha256 === served?.sha256) return moved;
  if (!records.includes("same") && (served || size <= NOTICE_BYTES)) {
    if (isNew("outage")) return skipped("notice", "it is an error or maintenance notice, in place of the page");
    // A handler that gives nothing for it has understood.
    if (isNew("notFound") && (records.length > 0 || hasFaults))
      return skipped("notFound", 'it says "not found", though with a status of success');
  }
  if (isNew("unclosed") && traits.signs?.includes("cut") && !(served && givesAllItDid(reading, served)))
    return skipped("cut", "its body breaks off before the end");
  return null;
}

export function whyUnusable(reading: Reading, { served, usualSigns, lostFor }: History): Ending | null {
  const before = served ? (served.traits.signs ?? []) : usualSigns;
  // A new page can do harm only by what it gives.
  if (!before || (!served && reading.records.length === 0 && !reading.hasFaults)) return null;
  const isNew = (sign: Sign): boolean => Boolean(reading.traits.signs?.includes(sign)) && !before.includes(sign);
  return plainFault(reading, isNew, served) ?? (isSitesWord(lostFor) ? null : likelyFault(reading, isNew, served));
}
