/** Finds records that used to differ and now agree, as when many pages give one notice in place of their content. */
import type { CheckResult } from "../../model/results.ts";
import { digest } from "../../util/digest.ts";
import { canonicalJson, type Json } from "../../util/json.ts";
import { type Compared, EXAMPLES, type Fields, shown } from "./drift.ts";

/** Where they have lost a text that told them apart, such as a name. */
const MANY_NAMED = 3;
/** Where they have only numbers and set phrases, which a sale or a sell-out may make equal. */
const MANY_UNNAMED_SHARE = 0.25;
const NAME_DISTINCTNESS = 0.8;
/** What a notice says of the one request: its URL, the time, a reference number. */
const INCIDENTAL = /https?:\/\/\S+|\b\d{1,2}:\d\d(?::\d\d)?\S*|\b(?=[a-f-]*\d)[\da-f-]{8,}\b/gi;

interface Group {
  earlier: Set<string>;
  renamed: number;
  examples: string[];
}

function isKey(value: Json, id: string): boolean {
  return String(value) === id || (id.startsWith("[") && id.includes(canonicalJson(value)));
}

function lookOf(fields: Fields, id: string): string {
  const { pathname } = URL.parse(id) ?? {};
  const mask = (text: string): string => {
    const masked = text.replace(INCIDENTAL, "");
    return pathname && pathname !== "/" ? masked.replaceAll(pathname, "") : masked;
  };
  const rest = [...fields].filter(([, value]) => !isKey(value, id));
  return digest(canonicalJson(rest.map(([name, value]) => [name, typeof value === "string" ? mask(value) : value])));
}

export class LookAlikes {
  readonly #names: string[];
  readonly #groups = new Map<string, Group>();

  /** `released` is a sample of the last release, and `total` the number of the run's records. */
  constructor(
    private readonly kind: string,
    released: readonly Fields[],
    private readonly total: number,
  ) {
    const fields = new Set(released.flatMap((one) => [...one.keys()]));
    this.#names = [...fields].filter((field) => {
      const texts = released.map((one) => one.get(field)).filter((value) => typeof value === "string");
      return new Set(texts).size >= released.length * NAME_DISTINCTNESS;
    });
  }

  /** Takes each record that has changed. */
  add({ id, before, after }: Compared): void {
    if (!before) return;
    const look = lookOf(after, id);
    const group = this.#groups.get(look) ?? { earlier: new Set(), renamed: 0, examples: [] };
    this.#groups.set(look, group);
    const earlier = lookOf(before, id);
    if (group.earlier.has(earlier) || earlier === look) return;
    group.earlier.add(earlier);
    const hasChanged = (field: string): boolean => canonicalJson(before.get(field)) !== canonicalJson(after.get(field));
    const name = this.#names.find(hasChanged);
    if (name) group.renamed += 1;
    const field = name ?? [...before.keys()].find(hasChanged);
    if (field && group.examples.length < EXAMPLES)
      group.examples.push(`${id}: ${field} ${shown(before.get(field))} → ${shown(after.get(field))}`);
  }

  check(): CheckResult | null {
    for (const { earlier, renamed, examples } of this.#groups.values()) {
      if (renamed < MANY_NAMED && earlier.size < Math.max(MANY_NAMED, this.total * MANY_UNNAMED_SHARE)) continue;
      const detail = `${earlier.size} ${this.kind} records that differed now agree in all but their key and URL`;
      return { name: `${this.kind}.alike`, passed: false, detail, examples };
    }
    return null;
  }
}
