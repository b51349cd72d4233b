/** Compares what one version of a source gives with a release. */
import type { StoredPage } from "../../ledger/reports/stored-pages.ts";
import type { PageResult } from "../../model/results.ts";
import { groupBy } from "../../util/group-by.ts";
import { canonicalJson, isPlainObject, type Json, type JsonObject } from "../../util/json.ts";

const EXAMPLES = 3;

export interface FieldTally {
  /** Values that equal the released ones. */
  same: number;
  /** Values that differ from the released ones. */
  changed: number;
  /** Values where the release has none, or has no such record. */
  added: number;
  /** No value, where the release has one. */
  empty: number;
  /** Some of the changed and added ones. */
  examples: { url: string; before: Json; after: Json }[];
}

/** Stands for the requests that handlers make, among the fields. */
const REQUESTS = "requests";

function isEmpty(value: Json | undefined): boolean {
  if (typeof value === "object" && value !== null) return Object.values(value).every(isEmpty);
  return value === undefined || value === null || value === "";
}

/** Nested objects count field by field. */
function fieldsOf(data: JsonObject, prefix: string): [string, Json][] {
  return Object.entries(data).flatMap(([name, value]): [string, Json][] =>
    isPlainObject(value) ? fieldsOf(value as JsonObject, `${prefix}.${name}`) : [[`${prefix}.${name}`, value]],
  );
}

/** Creel emits a screenshot's record itself, so no selector can lose it. */
function withoutScreenshot(page: StoredPage): StoredPage {
  const screenshot = page.response.attachments?.screenshot;
  if (!screenshot) return page;
  return { ...page, records: page.records.filter(({ kind, data }) => kind !== "file" || data.sha256 !== screenshot) };
}

export class Release {
  readonly pages: Map<string, StoredPage>;
  readonly urls: Set<string>;
  readonly records: Map<string, JsonObject>;

  constructor(pages: StoredPage[]) {
    this.pages = new Map(pages.map((page) => [page.key, withoutScreenshot(page)]));
    this.urls = new Set(pages.map(({ url }) => url));
    this.records = new Map(
      pages.flatMap(({ records }) => records.map(({ kind, id, data }) => [`${kind} ${id}`, data])),
    );
  }

  /** A rejected record has no id, so it is known by a value that only one of its page's released records had. */
  recogniser(page: StoredPage): (kind: string, data: JsonObject) => JsonObject | undefined {
    const values = (this.pages.get(page.key)?.records ?? []).flatMap(({ kind, data }) =>
      fieldsOf(data, kind).map((field) => ({ field, data })),
    );
    const owners = groupBy(values, ({ field }) => canonicalJson(field));
    return (kind, data) =>
      fieldsOf(data, kind)
        .map((field) => (isEmpty(field[1]) ? undefined : owners.get(canonicalJson(field))))
        .find((found) => found?.length === 1)?.[0]?.data;
  }
}

export class Tally {
  readonly fields = new Map<string, FieldTally>();
  /** By page, the kinds and fields that it has lost. */
  readonly losses = new Map<string, string[]>();
  readonly #kindsDue = new Set<string>();
  readonly #kindsGiven = new Set<string>();
  records = 0;
  rejected = 0;
  failedPages = 0;

  constructor(private readonly release: Release) {}

  add(page: StoredPage, { records, rejections, links, ending }: PageResult): void {
    this.records += records.length;
    this.rejected += rejections.length;
    this.failedPages += Number(ending !== undefined);
    const lost = new Set<string>();
    const compare = (kind: string, data: JsonObject, released: JsonObject | undefined, isPart = false): void => {
      const [before, after] = [new Map(fieldsOf(released ?? {}, kind)), new Map(fieldsOf(data, kind))];
      // The other fields of a merged record come from other pages.
      for (const name of isPart ? after.keys() : new Set([...after.keys(), ...before.keys()])) {
        if (this.#note(name, page.url, before.get(name) ?? null, after.get(name) ?? null) === "empty") lost.add(name);
      }
    };
    for (const { kind, id, data, part } of records)
      compare(kind, JSON.parse(data), this.release.records.get(`${kind} ${id}`), part !== undefined);
    const recognise = rejections.length > 0 ? this.release.recogniser(page) : undefined;
    for (const { kind, data } of rejections) {
      const parsed: Json = JSON.parse(data ?? "null");
      if (isPlainObject(parsed)) compare(kind, parsed, recognise?.(kind, parsed));
    }
    for (const { url } of links) this.#note(REQUESTS, page.url, this.release.urls.has(url) ? url : null, url);
    const given = new Set(records.map(({ kind }) => kind));
    for (const kind of given) this.#kindsGiven.add(kind);
    for (const { kind } of this.release.pages.get(page.key)?.records ?? []) {
      this.#kindsDue.add(kind);
      if (!given.has(kind)) lost.add(kind);
    }
    this.losses.set(page.key, [...lost]);
  }

  /** The kinds that these pages no longer give, and the fields that have lost most of their released values. */
  emptied(): string[] {
    const fields = [...this.fields].filter(([, { same, changed, empty }]) => empty > same + changed);
    return [...[...this.#kindsDue].filter((kind) => !this.#kindsGiven.has(kind)), ...fields.map(([name]) => name)];
  }

  /** A changed value is worth less than a released one, and more than none. */
  get score(): number {
    return [...this.fields.values()].reduce((sum, { same, changed }) => sum + same + changed / 2, this.records);
  }

  /** The fields that have more of the release's values here than in `other`, or more values. */
  gainsOver(other: Tally): [string, FieldTally][] {
    const filled = (field?: FieldTally) => (field ? field.same + field.changed + field.added : 0);
    const gains = [...this.fields].filter(([name, field]) => filled(field) > filled(other.fields.get(name)));
    return gains.length > 0
      ? gains
      : [...this.fields].filter(([name, { same }]) => same > (other.fields.get(name)?.same ?? 0));
  }

  #note(name: string, url: string, before: Json, after: Json): string | undefined {
    if (isEmpty(before) && isEmpty(after)) return undefined;
    const field = this.fields.get(name) ?? { same: 0, changed: 0, added: 0, empty: 0, examples: [] };
    this.fields.set(name, field);
    const isSame = canonicalJson(before) === canonicalJson(after);
    const outcome = isEmpty(after) ? "empty" : isEmpty(before) ? "added" : isSame ? "same" : "changed";
    field[outcome]++;
    if (!isSame && outcome !== "empty" && field.examples.length < EXAMPLES) field.examples.push({ url, before, after });
    return outcome;
  }
}
