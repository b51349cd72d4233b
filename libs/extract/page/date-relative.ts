/** Phrases such as "2 days ago" and "vor 3 Stunden und 5 Minuten", in folded text. */
import { offsetMs } from "../../util/time-zones.ts";
import { folded, literal } from "./date-words.ts";
import { byTag } from "./locale.ts";

const UNITS = ["second", "minute", "hour", "day", "week", "month", "year"] as const;
type Unit = (typeof UNITS)[number];

const UNIT_MS = { second: 1000, minute: 60_000, hour: 3_600_000, day: 86_400_000, week: 604_800_000 };
const STYLES = ["long", "short", "narrow"] as const;
/** One for each plural form that a language may have. */
const SAMPLE_COUNTS = [1, 2, 3, 5, 11, 21];
/** Between them they have the usual abbreviations: "5 min. ago", "5 mins ago", "5m ago". */
const ENGLISHES = ["en", "en-AU"];
const ENGLISH_COUNTS = "one two three four five six seven eight nine ten eleven twelve".split(" ");
/** What sites write in place of Intl's words. */
const VARIANTS = Object.entries({ 分钟: "分", 分鐘: "分", قبل: "منذ", "yang lalu": "lalu" });
const LETTER = String.raw`[\p{sc=Latin}\p{sc=Cyrl}]`;

interface Term {
  unit: Unit;
  count: number;
}

interface Phrase {
  /** Captures the count, where it has one. */
  pattern: RegExp;
  unit: Unit;
  /** How many units from now it means, for each one of its count. */
  step: number;
  /** Where further terms go: before "20 minutes ago", and after "vor 3 Stunden". */
  grows: "left" | "right" | undefined;
}

interface Language {
  phrases: Phrase[];
  /** A term and what joins it to the phrase. They capture `count` and `word`. */
  left: RegExp;
  right: RegExp;
  /** "hour and", where the count before it could not be read. */
  brokenLeft: RegExp;
  units: Map<string, Set<Unit>>;
}

const wordKey = (word: string) => word.replaceAll(".", "").trim();

function commonEnding(texts: string[]): string {
  const [first = ""] = texts;
  const ending = [...first].map((_, at) => first.slice(at)).find((end) => texts.every((text) => text.endsWith(end)));
  return ending?.includes(" ") ? ending.slice(ending.indexOf(" ")) : (ending ?? "");
}

const languageOf = byTag((tag): Language => {
  const isEnglish = tag.startsWith("en");
  const count = isEnglish
    ? String.raw`\d{1,4}|(?<!ty[- ])(?:half an?|an?|${ENGLISH_COUNTS.join("|")})(?= )`
    : String.raw`\d{1,4}`;
  const phrases = new Map<string, Phrase>();
  const units = new Map<string, Set<Unit>>();
  const addWord = (word: string, unit: Unit) =>
    units.set(wordKey(word), (units.get(wordKey(word)) ?? new Set()).add(unit));
  const addPhrase = (written: string, unit: Unit, step: number, grows?: Phrase["grows"]): void => {
    for (const [word, variant] of VARIANTS) {
      if (written.includes(word)) addPhrase(written.replace(word, variant), unit, step, grows);
    }
    const source = literal(written).replace(/\d+ ?/, `(${count}) ?`);
    // In "4h10m ago" a term follows a letter.
    const start = String.raw`(?:(?<!${LETTER}|\d|\d[.,])|(?<=\d${LETTER}{1,3})(?=\d))`;
    phrases.set(source, { pattern: new RegExp(`${start}${source}(?!${LETTER})`, "u"), unit, step, grows });
  };

  for (const style of STYLES) {
    const format = new Intl.RelativeTimeFormat(tag, { style });
    for (const sign of [-1, 1]) {
      const samples = UNITS.flatMap((unit) =>
        SAMPLE_COUNTS.map((size) => ({ unit, size, written: folded(format.format(sign * size, unit)) })),
      );
      const ending = commonEnding(samples.map(({ written }) => written));
      // Some languages abbreviate to a mere sign, as in "-2 d".
      for (const { unit, size, written } of samples.filter((sample) => /^[\p{L}\d]/u.test(sample.written))) {
        const [, lead, rest] = /^(\D*)\d+(.*)$/.exec(written) ?? [];
        addPhrase(written, unit, rest === undefined ? sign * size : sign, lead === "" ? "left" : "right");
        if (!rest) continue;
        // In "för 5 minuter sedan" the last word says enough.
        const isEnclosed = lead !== "" && ending.startsWith(" ");
        if (isEnclosed) addPhrase(`${size}${rest}`, unit, sign, "left");
        addWord(lead === "" || isEnclosed ? rest.slice(0, rest.length - ending.length) : rest, unit);
      }
    }
    for (const unit of UNITS) {
      const amounts = new Intl.NumberFormat(tag, { style: "unit", unit, unitDisplay: style });
      for (const size of SAMPLE_COUNTS) addWord(/^\d+(.*)/.exec(folded(amounts.format(size)))?.[1] ?? "", unit);
    }
  }
  const named = new Intl.RelativeTimeFormat(tag, { numeric: "auto" });
  for (const days of [-2, -1, 0, 1, 2]) {
    const written = folded(named.format(days, "day"));
    if (!/\d/.test(written)) addPhrase(written, "day", days);
  }
  if (isEnglish) {
    addPhrase("just now", "second", 0);
    addPhrase("day before yesterday", "day", -2);
    addPhrase("day after tomorrow", "day", 2);
    for (const [word, its] of [...units]) for (const unit of word.length > 1 ? its : []) addWord(`${word}s`, unit);
  }

  units.delete("");
  const words = [...units.keys()].sort((first, second) => second.length - first.length).map(literal);
  const word = String.raw`(?<word>${words.join("|")})(?!${LETTER})\.?`;
  const and = literal(folded(new Intl.ListFormat(tag).format(["1", "2"])).replace(/[\d ]/g, ""));
  const joint = `[,،、]? ?(?:(?:${and}|[&零又]) ?)?`;
  return {
    phrases: [...phrases.values()],
    units,
    left: new RegExp(String.raw`(?<!\d|\d[.,:]|${LETTER}(?=\D))(?<count>${count}) ?${word}${joint}$`, "u"),
    right: new RegExp(`^${joint}(?<count>${count}) ?${word}`, "u"),
    brokenLeft: new RegExp(`(?<!${LETTER})${word} ${and} $`, "u"),
  };
});

function countOf(written = "1"): number {
  if (/^\d/.test(written)) return Number(written);
  return written.startsWith("half") ? 0.5 : ENGLISH_COUNTS.indexOf(written) + 1 || 1;
}

export interface Relative {
  terms: Term[];
  start: number;
  end: number;
}

export function findRelative(text: string, tag: string | undefined): Relative | undefined {
  const [found] = [tag ?? "en", ...ENGLISHES]
    .map(languageOf)
    .flatMap((language) =>
      language.phrases.flatMap((phrase) => {
        const match = phrase.pattern.exec(text);
        return match ? { ...phrase, match, language } : [];
      }),
    )
    .sort((first, second) => first.match.index - second.match.index || second.match[0].length - first.match[0].length);
  if (!found) return undefined;
  const { unit, step, match, grows, language } = found;
  const terms: Term[] = [{ unit, count: step * countOf(match[1]) }];
  let [start, end] = [match.index, match.index + match[0].length];

  // Units get smaller from left to right, which also keeps out a reading time that stands beside the phrase.
  while (grows) {
    const next =
      grows === "left"
        ? language.left.exec(text.slice(Math.max(0, start - 40), start))
        : language.right.exec(text.slice(end));
    const rank = UNITS.indexOf(terms.at(-1)?.unit ?? unit);
    const candidates = grows === "left" ? UNITS.slice(rank + 1) : UNITS.slice(0, rank).reverse();
    const nextUnit = candidates.find((one) => language.units.get(wordKey(next?.groups?.word ?? ""))?.has(one));
    if (!next || !nextUnit) break;
    terms.push({ unit: nextUnit, count: Math.sign(step) * countOf(next.groups?.count) });
    if (grows === "left") start -= next[0].length;
    else end += next[0].length;
  }
  if (grows === "left" && language.brokenLeft.test(text.slice(Math.max(0, start - 40), start))) return undefined;
  // "il y a 1h20"
  const minutes = terms.at(-1)?.unit === "hour" && /^[0-5]\d(?![\d\p{L}])/u.exec(text.slice(end))?.[0];
  if (minutes) terms.push({ unit: "minute", count: Math.sign(step) * Number(minutes) });
  // "1y 2m ago"
  const [first, second] = terms;
  if (first && second?.unit === "year" && /\dm /.test(match[0])) first.unit = "month";
  return { terms, start, end };
}

/** Counts from `now`, and is no more exact than the smallest unit: "2 months ago" gives a month. */
export function dateAfter({ terms }: Relative, now: number, timeZone = "UTC"): string | null {
  const smallest = UNITS.find((unit) => terms.some((term) => term.unit === unit));
  const isTime = smallest === "second" || smallest === "minute" || smallest === "hour";
  const date = new Date(now + (isTime ? 0 : offsetMs(now, timeZone)));
  let [months, ms] = [0, 0];
  for (const { unit, count } of terms) {
    if (unit === "year" || unit === "month") months += count * (unit === "year" ? 12 : 1);
    else ms += count * UNIT_MS[unit];
  }
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + months + 1, 0);
  date.setUTCDate(Math.min(day, date.getUTCDate()));
  const iso = new Date(date.getTime() + ms).toISOString();
  if (!/^\d{4}/.test(iso)) return null;
  return isTime ? iso : iso.slice(0, smallest === "year" ? 4 : smallest === "month" ? 7 : 10);
}
