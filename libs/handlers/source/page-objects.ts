import type { FieldReaders, PageDefinition, PageObject } from "./types.ts";

/** The extraction for one kind of page, which sources share by listing it in `pages`, and which can be tested alone. */
export function definePage<Fields extends FieldReaders>({
  kind,
  urls,
  fields,
}: PageDefinition<Fields>): PageObject<Fields> {
  return {
    kind,
    urls,
    fields,
    async read(page) {
      const record: Record<string, unknown> = {};
      for (const [name, read] of Object.entries(fields)) record[name] = await read(page);
      return record as Awaited<ReturnType<PageObject<Fields>["read"]>>;
    },
  };
}
