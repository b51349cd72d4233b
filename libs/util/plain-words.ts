/** What is wrong with a value that a person typed. A schema's own message goes before these. */
import type { z } from "zod";
import { quote } from "./text/quote.ts";

type Issue = z.core.$ZodRawIssue;

const NOUNS: Record<string, string> = {
  number: "a number",
  int: "a whole number",
  bigint: "a whole number",
  boolean: "true or false",
  string: "text",
  array: "a list",
  object: "an object",
  record: "an object",
  date: "a date such as 2026-03-31",
  datetime: "a date and time such as 2026-03-31T08:00:00Z",
  time: "a time such as 08:00",
  duration: "a duration such as PT30M",
  url: "a URL such as https://example.com/",
  email: "an email address",
};

function shown(value: unknown): string {
  if (typeof value === "string") return quote(value);
  if (value instanceof Date) return value.toJSON() ?? "the value";
  if (Number.isNaN(value)) return "the value";
  return typeof value === "object" && value ? (Array.isArray(value) ? "the list" : "the object") : String(value);
}

function boundFault({ origin, inclusive, exact }: Issue, bound: number | bigint, isLow: boolean): string {
  if (origin === "date") {
    const relation = `${inclusive ? "at or " : ""}${isLow ? "after" : "before"}`;
    return `is too ${isLow ? "early" : "late"}: it must be ${relation} ${shown(new Date(Number(bound)))}`;
  }
  const [within, beyond] = isLow ? ["at least", "more than"] : ["at most", "less than"];
  const limit = `${exact ? "exactly" : inclusive ? within : beyond} ${bound}`;
  if (origin !== "string" && origin !== "array") return `is too ${isLow ? "small" : "large"}: it must be ${limit}`;
  const unit = origin === "string" ? "character" : "item";
  return `is too ${isLow ? "short" : "long"}: it must have ${limit} ${unit}${bound === 1 ? "" : "s"}`;
}

function formatFault({ format, prefix, suffix, includes, pattern }: Issue): string {
  if (prefix) return `does not start with ${shown(prefix)}`;
  if (suffix) return `does not end with ${shown(suffix)}`;
  if (includes) return `does not contain ${shown(includes)}`;
  if (format === "regex") return `does not match the pattern ${pattern}`;
  return `is not ${NOUNS[String(format)] ?? `a valid ${format}`}`;
}

function faultOf(issue: Issue): string {
  switch (issue.code) {
    case "invalid_type":
      return `is not ${NOUNS[issue.expected] ?? `a ${issue.expected}`}`;
    case "invalid_value":
      if (issue.expected === "stringbool") return `is not ${NOUNS.boolean}`;
      return `is not ${issue.values.length > 1 ? "one of " : ""}${issue.values.map(shown).join(", ")}`;
    case "too_small":
      return boundFault(issue, issue.minimum, true);
    case "too_big":
      return boundFault(issue, issue.maximum, false);
    case "invalid_format":
      return formatFault(issue);
    case "not_multiple_of":
      return `is not a multiple of ${issue.divisor}`;
    default:
      return "is not allowed here";
  }
}

function sentenceFor(issue: Issue, whole: unknown): string {
  const { input, path = [] } = issue;
  if (input === undefined) return "a value is required";
  if (issue.code === "unrecognized_keys") return `unknown field ${issue.keys.map(shown).join(", ")}`;
  if (issue.code === "invalid_union" && issue.errors.length > 0)
    return [...new Set(issue.errors.flatMap(([first]) => first?.message ?? []))].join(", and ");
  // Coercion has by now made NaN or a date of what was typed.
  const typed = path.reduce((within: unknown, step) => Object(within)[step], whole);
  const isTyped = typeof typed === "string" && (Number.isNaN(input) || input instanceof Date);
  return `${shown(isTyped ? typed : input)} ${faultOf(issue)}`;
}

/** For the parsing of `value`. The messages quote it, so they are for whoever gave it. */
export function inPlainWords(value: unknown): z.core.ParseContext<z.core.$ZodIssue> {
  return { error: (issue) => sentenceFor(issue, value) };
}
