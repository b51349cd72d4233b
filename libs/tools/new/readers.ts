/** The ways to turn a page into records, as code. */
import type { Page } from "../../extract/page/page.ts";
import type { List } from "./blocks.ts";
import { block, literal } from "./code.ts";
import { type Field, filledShare, isDistinct } from "./fields.ts";
import type { Reader } from "./plan.ts";

/** Microdata gives these as text. */
const NUMERIC_NAME = /price$|count$|^ratingValue$/i;
/** Taken out before prices are read, both here and by the source. */
export const STRUCK_OUT = "del, s, strike";

export const ARTICLE_READER: Reader = {
  kind: "page",
  declaration: ['key: "url",', "expect: { filled: { markdown: 0.9 } },"],
  statements: [
    "const { title, author, date, markdown } = await page.article();",
    'emit("page", { url: page.url, title, author, date, markdown });',
  ],
  summary: "its main content, as Markdown",
};

function expressionOf({ reading, selector, attribute }: Field, scope: string): string {
  const given = [selector, attribute].flatMap((text) => (text === undefined ? [] : [literal(text)])).join(", ");
  return reading === "link" ? `${scope}.links(${given})[0] ?? null` : `${scope}.${reading}(${given})`;
}

function schemaOf({ name, reading, values }: Field, key: string | undefined): string {
  if (reading === "texts") return "z.array(z.string())";
  const isNumeral = reading === "attr" && NUMERIC_NAME.test(name) && values.every((value) => Number(value) >= 0);
  const type = reading === "number" ? "z.number()" : isNumeral ? "z.coerce.number()" : "z.string()";
  return name === key ? type : `${type}.nullable()`;
}

export function priceIn(fields: Field[]): Field | undefined {
  return fields.find(
    ({ name, reading }) => /^(low)?price(?!Currency|Valid)/i.test(name) && /number|attr/.test(reading),
  );
}

interface Layout {
  scope: "page" | "item";
  key: string | undefined;
  kind?: string;
  /** The loop or the condition around the record. */
  within?: string;
}

export function fieldReader(
  fields: Field[],
  { scope, key, kind = priceIn(fields) ? "product" : "item", within }: Layout,
): Reader {
  const steady = fields.filter((field) => field.name !== key && field.reading !== "texts" && filledShare(field) === 1);
  const [urlSchema, url] = scope === "page" ? [["url: z.string(),"], ["url: page.url,"]] : [[], []];
  const values = fields.map((field) => `${field.name}: ${expressionOf(field, scope)},`);
  const emit = block(`emit("${kind}", {`, [...url, ...values], "});");
  const unstrike = ["// Leaves out the prices that no longer hold.", `page.$(${literal(STRUCK_OUT)}).remove();`];
  return {
    kind,
    declaration: [
      key ? `key: ${literal(key)},` : "// With no key, a record that changes counts as a new one.",
      ...block(
        "schema: z.object({",
        [...urlSchema, ...fields.map((field) => `${field.name}: ${schemaOf(field, key)},`)],
        "}),",
      ),
      "// A run in which a redesign has emptied one of these is not released.",
      `expect: { filled: { ${steady.map(({ name }) => `${name}: 0.5`).join(", ")} } },`,
    ],
    statements: [
      ...(fields.some(({ reading }) => reading === "number") ? unstrike : []),
      ...(within ? block(`${within} {`, emit, "}") : emit),
    ],
    summary: fields.map(({ name }) => name).join(", "),
  };
}

export function isDataTable(page: Page, { first }: List): boolean {
  return first.name === "tr" && page.$(first).closest("table").find("th").length > 1;
}

export function listReader(page: Page, list: List): Reader {
  const { selector, first, link } = list;
  if (isDataTable(page, list) && !link) {
    const tableSelector = `table:eq(${page.$("table").index(page.$(first).closest("table"))})`;
    return {
      kind: "row",
      declaration: [
        "// Name the column that identifies a row as its `key`, or a row that changes counts as a new one.",
      ],
      statements: [`for (const row of page.table(${literal(tableSelector)})) emit("row", row);`],
      summary: "the table's columns",
    };
  }
  const fields = link ? [link, ...list.fields] : list.fields;
  const key = fields.find((field) => /^(url|sku|id)$/.test(field.name) && isDistinct(field))?.name;
  return fieldReader(fields, { scope: "item", key, within: `for (const item of page.all(${literal(selector)}))` });
}
