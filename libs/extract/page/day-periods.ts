/** The words for am and pm, and for parts of the day, such as "de la tarde" and 晚上. */
import { folded, literal } from "./date-words.ts";
import { byTag, WIDELY_USED } from "./locale.ts";

const HOUR_MS = 3_600_000;
/** Locales for which Intl has further words that a language's writers use. */
const KIN: Record<string, string[]> = { zh: ["zh", "zh-TW"], hi: ["ne"] };
/** Chinese for the evening that Intl lacks. The first is also the end of 傍晚 and 今晚. */
const UNLISTED_EVENINGS = ["晚", "晚间", "晚間"];
/** The last word of a phrase that starts with small ones. */
const NOUN = /(?<=^(?:[a-z]{1,5}[ ']){1,2})[a-z][a-z-]{3,}(?=\.?$)/;
const SPACED_LETTER = String.raw`[\p{sc=Latin}\p{sc=Cyrl}\p{sc=Grek}\p{sc=Arab}\p{sc=Hebr}]`;

interface Period {
  hours: Set<number>;
  /** Whether it may stand before the time. Arabic's "م" there marks the year instead. */
  leads: boolean;
}

export interface DayPeriods {
  /** Patterns for the words that may stand after a time, and before it. */
  trailing: string;
  leading: string;
  /** The hour from 0 to 23 that an hour of a 12-hour clock is, beside that word. */
  hourOf(hour: number, word: string): number;
}

const keyOf = (word: string) => word.replace(/[. ]/g, "");

function periodsIn(tag: string): Map<string, Period> {
  const periods = new Map<string, Period>();
  for (const dayPeriod of [undefined, "long", "short"] as const) {
    const format = new Intl.DateTimeFormat(tag, {
      hour: "numeric",
      minute: "numeric",
      hour12: true,
      dayPeriod,
      timeZone: "UTC",
    });
    // Noon has a word of its own.
    for (const time of [12, ...Array.from({ length: 24 }, (_, hour) => hour + 0.5)]) {
      const parts = format.formatToParts(time * HOUR_MS);
      const [at = -1, hourAt = 0] = ["dayPeriod", "hour"].map((type) => parts.findIndex((part) => part.type === type));
      const word = folded(parts[at]?.value ?? "");
      const period = periods.get(word) ?? { hours: new Set(), leads: at < hourAt || keyOf(word).length > 2 };
      period.hours.add(Math.floor(time));
      if (word) periods.set(word, period);
    }
  }
  return periods;
}

/** Any abbreviation may have dots, as in "p. m.", and a phrase other small words: "por la tarde" for "de la tarde". */
function sourceOf(word: string, isEnglish: boolean): string {
  const letters = [...keyOf(word)];
  if (letters.length === 2) return letters.map(literal).join(String.raw`(?:\. ?)?`);
  if (/^\p{sc=Arab}/u.test(word)) return letters.map(literal).join("[. ]?");
  const noun = isEnglish ? undefined : NOUN.exec(word)?.[0];
  return noun ? `(?:[a-z]{1,5}[ ']){1,2}${noun}` : literal(word);
}

/** `key` is a language tag, with a "*" after it for the words of other languages too. */
export const dayPeriodsOf = byTag((key): DayPeriods => {
  const tag = key.replace("*", "");
  const others = key.endsWith("*") ? [...WIDELY_USED, "ja", "ko", ...Object.values(KIN).flat()] : KIN[tag.slice(0, 2)];
  const foreign = (others ?? [])
    .flatMap((other) => [...periodsIn(other)])
    .filter(([word]) => /^[^a-z]*$|.{7}/.test(word));
  const english = periodsIn("en");
  const words = new Map([...foreign, ...english, ...periodsIn(tag)]);
  // As in Japanese "PM 3:20".
  if (/^(?:ja|ko|zh)/.test(tag)) for (const [word, { hours }] of english) words.set(word, { hours, leads: true });
  const evening = words.get("晚上");
  if (evening) for (const word of UNLISTED_EVENINGS) words.set(word, evening);
  const byKey = new Map([...words].map(([word, period]) => [keyOf(NOUN.exec(word)?.[0] ?? word), period]));

  const patternOf = (wanted: (period: Period) => boolean): string => {
    const sources = [...words]
      .flatMap(([word, period]) => (wanted(period) ? word : []))
      .sort((first, second) => keyOf(second).length - keyOf(first).length)
      .map((word) => sourceOf(word, english.has(word)));
    return String.raw`(?<!${SPACED_LETTER})(?:${sources.join("|")})(?!${SPACED_LETTER})\.?`;
  };
  return {
    trailing: patternOf(() => true),
    leading: patternOf(({ leads }) => leads),
    hourOf(hour, word) {
      const hours = [...(byKey.get(keyOf(NOUN.exec(word)?.[0] ?? word))?.hours ?? [hour])];
      // People draw the lines elsewhere than Intl does, so the nearer reading counts.
      const distance = (candidate: number) =>
        Math.min(...hours.map((one) => Math.min(Math.abs(one - candidate), 24 - Math.abs(one - candidate))));
      return hour > 12 ? hour : (hour % 12) + (distance((hour % 12) + 12) < distance(hour % 12) ? 12 : 0);
    },
  };
});
