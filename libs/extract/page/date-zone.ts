/** The zone or offset that is written after a time, in folded text. */
import { offsetMinutes } from "../../util/dates.ts";
import { offsetMs } from "../../util/time-zones.ts";
import { folded } from "./date-words.ts";
import { byTag } from "./locale.ts";

/** Minutes east of UTC, or a zone's IANA name. */
export type Zone = number | string;

const AMOUNT = String.raw`(?<hours>0\d|1[0-4]|\d)(?:[:.h]?(?<minutes>[0-5]\d)(?!\d)|[.,](?<part>5|75)(?!\d)|(?!\d))(?!:\d)`;
const UTC = "(?<![a-z])(?:utc?|gmt|غرينتش)";
/** It may follow a name, as in "IST (UTC+5:30)". */
const FROM_UTC = new RegExp(String.raw`^[^\d|]{0,32}?${UTC} ?(?<sign>[-+±−–])(?<space> ?)${AMOUNT}(?<rest>.*)`, "u");
const BARE = new RegExp(String.raw`^(?<lead> ?\(?)(?<sign>[-−–]|\+(?: (?=\d\d:))?)${AMOUNT}(?<rest>.*)`, "u");
const NAME = /^,? ?[([]?(\p{L}{1,5})(?!\p{L})/u;

export interface ZoneContext {
  tag: string | undefined;
  /** The text before folding. */
  written: string;
  /** The time, in minutes since midnight. */
  minutes: number;
  /** It has seconds or follows a "T", as machines write. */
  isExact: boolean;
}

export function zoneIn(text: string, context: ZoneContext): Zone | undefined {
  const named = FROM_UTC.exec(text)?.groups;
  if (named) {
    const { space, sign, rest = "" } = named;
    // "9:00 UTC - 11:00 UTC", "9:00 UTC - 5 comments"
    const isLaterTime = named.minutes && Math.abs(eastOf(named)) > context.minutes;
    const isOther = /^ ?(?:utc|gmt|[ap]\.?m\b)/.test(rest) || (space && (isLaterTime || /^ \p{L}{2}/u.test(rest)));
    if (sign === "+" || !isOther) return eastOf(named);
  }
  const bare = BARE.exec(text)?.groups;
  if (bare && isOffset(bare, context)) return eastOf(bare);
  return zoneNamed(NAME.exec(text)?.[1], context);
}

/** A dash may also lead to the end of a range, and a plus to a count, as in "+3 more". */
function isOffset(parts: Record<string, string | undefined>, { minutes, isExact }: ZoneContext): boolean {
  const { lead, sign, rest = "" } = parts;
  if (/^ ?(?:[ap]\.?m\b|%)/.test(rest) || (lead && !parts.minutes && /^ \p{L}{4}/u.test(rest))) return false;
  if (isExact || sign?.startsWith("+")) return true;
  const isLaterTime = -eastOf(parts) > minutes;
  if (sign === "–") return Boolean(lead) && !isLaterTime;
  return Boolean(lead) || (sign === "−" && !isLaterTime);
}

function eastOf({ sign, hours, minutes = "0", part }: Record<string, string | undefined>): number {
  return (sign?.startsWith("+") ? 1 : -1) * (Number(`${hours}.${part ?? 0}`) * 60 + Number(minutes));
}

/** In lower case, "est" and "cet" are French words. */
function zoneNamed(name: string | undefined, { tag, written }: ZoneContext): Zone | undefined {
  if (!name) return undefined;
  const isCapital = written.includes(name.toUpperCase()) && name !== name.toUpperCase();
  if (!isCapital && !/^(?:z|utc|gmt)$/.test(name) && !/^en\b/.test(tag ?? "en")) return undefined;
  return offsetMinutes({ zone: name }) ?? (isCapital && tag ? localZones(tag).get(name) : undefined);
}

/** The abbreviations of the zones in a language's own country, such as "MESZ" in German. */
const localZones = byTag((tag) => {
  const locale: Intl.Locale & { timeZones?: string[]; getTimeZones?(): string[] } = new Intl.Locale(tag).maximize();
  const zones = new Map<string, Zone>();
  // Of zones that share a name, the usual one changes its clocks in summer.
  for (const timeZone of locale.getTimeZones?.() ?? locale.timeZones ?? []) {
    const times = [Date.UTC(2025, 0), Date.UTC(2025, 6)];
    const offsets = times.map((time) => offsetMs(time, timeZone) / 60_000);
    for (const timeZoneName of ["shortGeneric", "short"] as const) {
      const format = new Intl.DateTimeFormat(tag, { timeZone, timeZoneName });
      for (const [index, time] of times.entries()) {
        const name = folded(format.formatToParts(time).find(({ type }) => type === "timeZoneName")?.value ?? "");
        if (timeZoneName === "short") zones.set(name, offsets[index] ?? 0);
        else if (!zones.has(name) && offsets[0] !== offsets[1]) zones.set(name, timeZone);
      }
    }
  }
  return zones;
});
