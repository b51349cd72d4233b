import { distance } from "fastest-levenshtein";

/** Below this, one changed letter more often makes another word: "job" and "log", "post" and "host". */
const MIN_LENGTH_FOR_ANY_EDIT = 5;
const MIN_LENGTH_FOR_TWO_EDITS = 9;

function isPluralOf(name: string, singular: string): boolean {
  return [`${singular}s`, `${singular}es`, singular.replace(/y$/, "ies")].includes(name);
}

/** Two neighbouring letters that have changed places count as one edit. */
function editsBetween(a: string, b: string): number {
  const at = a.split("").findIndex((letter, index) => letter !== b[index]);
  const swapped = a.slice(0, at) + a.charAt(at + 1) + a.charAt(at) + a.slice(at + 2);
  return swapped === b ? 1 : distance(a, b);
}

/** Whether one name is more likely a slip for the other than a name of its own. */
export function isNearMiss(written: string, known: string): boolean {
  const [a = "", b = ""] = [written, known].map((name) => name.toLowerCase().replace(/[._-]/g, ""));
  if (a === b || isPluralOf(a, b) || isPluralOf(b, a)) return true;
  // Names are numbered on purpose.
  if (a.replace(/\d/g, "") === b.replace(/\d/g, "")) return false;
  const length = Math.max(a.length, b.length);
  const edits = editsBetween(a, b);
  if (edits === 1) return length >= MIN_LENGTH_FOR_ANY_EDIT || (length === 4 && a[0] === b[0]) || distance(a, b) === 2;
  return edits === 2 && Math.min(a.length, b.length) >= MIN_LENGTH_FOR_TWO_EDITS && a[0] === b[0];
}
