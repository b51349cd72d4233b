const PLAIN = "0123456789+-−–=()";
const FORMS = { raised: "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾", lowered: "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎" };
/** These read the same on the line: the end of an ordinal, and signs such as † and ®. */
const NEEDS_NO_MARK = /^(?:st|nd|rd|th|e|er|re|ème|[ºª]|TM|[^\p{L}\p{Nd}]*)$/u;

/** Longer text that is off the line is no exponent, index or mark of a note. */
export const MAX_SCRIPT_LENGTH = 24;

export const ROMAN_ONES = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];

export type Script = keyof typeof FORMS;

/** Raised or lowered text, written so that it does not fuse with what it follows: `10⁶`, `H₂O`, `x^k`. */
export function scripted(text: string, script: Script): string {
  const core = text.trim();
  if (/^[\d+\-−–=(), ]+$/.test(core))
    return text.replace(/[^,\s]/g, (sign) => FORMS[script].charAt(PLAIN.indexOf(sign)));
  if ((NEEDS_NO_MARK.test(core) && (script === "raised" || !/\p{L}/u.test(core))) || /^\[.*\]$/.test(core)) return text;
  return text.replace(core, () => (script === "raised" ? "^" : "_") + (core.length > 1 ? `(${core})` : core));
}
