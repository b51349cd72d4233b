/** Joins the lines of a paragraph. Whether a hyphen at a line's end belongs to the word is learnt from the document. */
import { UNSPACED_SCRIPT } from "./writing.ts";

const WORD = /\p{L}+(?:[-‐]\p{L}+)*/gu;
const BROKEN_END = /(?<![\p{L}‐-])(\p{L}+[-‐])*(\p{L}+)[-‐]$/u;
const CONJUNCTION = /^(?:and|or|to|und|oder|bzw|sowie|bis|och|eller)$/;
/** Common words that end as a conjunction does. */
const ENDS_LIKE_ONE =
  /(?:(?:col|hon|harb|err|mirr|min|maj|lab|fav|flav|hum|neighb|vend|rum|vap|it|at|ct|ss|is|vi|ri|ni|auth)or|^(?:in|on|un|pho|au|ve|pota|toma)to|(?:thous|dem|comm|isl|husb|exp)and)$/;
/** These often end words too, so they count only before another compound. */
const DOUBTFUL_CONJUNCTION = /^(?:or|to|nor|en|of|et|ou|og),? (?:\S+ )?\p{L}+[-‐]/u;
/** English compounds with these parts keep their hyphen, and few plain words break there. */
const KEEPS_AFTER =
  /^(?:self|well|non|half|cross|quasi|ill|long|short|high|low|full|third|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)$/;
const KEEPS_BEFORE =
  /^(?:based|known|term|free|related|specific|oriented|driven|owned|friendly|scale|level|class|year|old|up|making)$/;
const SUFFIX = /^(?:er|ers|est|ly|ing|ings|ed|en|ness|less|ish|ages?|ous|come|light|lights|lighted|ways?|fare)$/;

export class LineJoiner {
  readonly #lines: () => Iterable<string>;
  #words: Set<string> | undefined;

  /** `lines` gives all the document's lines. It is called at the first hyphen. */
  constructor(lines: () => Iterable<string>) {
    this.#lines = lines;
  }

  /** Each line as it is written in the paragraph, with a space at its end where one is due. */
  join(lines: string[]): string[] {
    return lines.map((line, index) => {
      const next = lines[index + 1];
      return next === undefined ? line : this.#ending(line, next);
    });
  }

  #ending(line: string, next: string): string {
    const end = line.slice(-80);
    if (/\u00ad[-‐]?$/.test(end)) return line.replace(/[-‐]$/, "");
    if (!/\S[-‐]$/.test(end)) {
      const isUnspaced =
        UNSPACED_SCRIPT.test(end.slice(-1)) ||
        /\S[—–]$|:\/\/\S*[_=?]$/.test(end) ||
        (/:\/\/\S*\/$/.test(end) && /^\S*[/.]\w/.test(next));
      return isUnspaced ? line : `${line} `;
    }
    const [, earlier, head] = BROKEN_END.exec(end) ?? [];
    const [, tail, later] = /^(\p{L}+)([-‐]\p{L})?/u.exec(next) ?? [];
    if (!tail || /(?::\/\/|www\.)\S*$/.test(end)) return line;
    if (head && this.#has(`${head}-${tail}`)) return line;
    if (head && this.#has(head + tail)) return line.slice(0, -1);
    if (
      (CONJUNCTION.test(tail) && !later && !ENDS_LIKE_ONE.test(`${head}${tail}`.toLowerCase())) ||
      DOUBTFUL_CONJUNCTION.test(next)
    )
      return `${line} `;
    return !head || this.#isCompound(head, tail, Boolean(earlier || later)) ? line : line.slice(0, -1);
  }

  #isCompound(head: string, tail: string, hasMoreHyphens: boolean): boolean {
    const isInCapitals = head.length > 1 && !/\p{Ll}/u.test(head + tail) && /\p{Lu}/u.test(tail);
    if (!isInCapitals && (head.length < 2 || !/\p{Ll}$/u.test(head) || !/^\p{Ll}/u.test(tail))) return true;
    const [first, second] = [head.toLowerCase(), tail.toLowerCase()];
    if (SUFFIX.test(second)) return false;
    if (hasMoreHyphens || KEEPS_AFTER.test(first) || (first.length > 3 && KEEPS_BEFORE.test(second))) return true;
    // Both are words, and one of them is hyphenated elsewhere.
    return (
      (this.#has(`${first}-`) && first.length > 3 && this.#has(second)) ||
      (this.#has(`-${second}`) && second.length > 3 && this.#has(first))
    );
  }

  #has(word: string): boolean {
    this.#words ??= this.#learn();
    return this.#words.has(word.toLowerCase());
  }

  /** The words, each pair that a hyphen joins, and each half of such a pair with its hyphen. */
  #learn(): Set<string> {
    const words = new Set<string>();
    let isBroken = false;
    for (const line of this.#lines()) {
      const found: string[] = line.toLowerCase().match(WORD) ?? [];
      if (isBroken) found.shift();
      isBroken = /[-‐\u00ad]$/.test(line);
      if (isBroken) found.pop();
      for (const word of found) {
        if (words.has(word)) continue;
        words.add(word);
        const parts = word.split(/[-‐]/);
        for (const [index, part] of parts.slice(1).entries())
          words.add(`${parts[index]}-${part}`).add(`${parts[index]}-`).add(`-${part}`);
      }
    }
    return words;
  }
}
