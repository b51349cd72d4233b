import type { ComponentChildren } from "preact";
import type { Reading } from "../api/reading.ts";
import { here, useRoute } from "../route.ts";
import { Empty, Loaded } from "./layout.tsx";

export type Column<Row> = [
  title: string,
  cell: (row: Row) => ComponentChildren,
  style?: "number" | "wide" | "half" | "buttons",
];

interface TableProps<Row> {
  rows: Row[];
  columns: Column<Row>[];
  /** Needed where rows hold actions, so that an open dialog stays with its row when the rows move. */
  keyOf?: (row: Row) => string;
  /** What no rows mean, and what to do about it. */
  empty: ComponentChildren;
}

export function Table<Row>({ rows, columns, keyOf, empty }: TableProps<Row>) {
  if (rows.length === 0) return <Empty>{empty}</Empty>;
  return (
    <div class="card scrolls">
      <table>
        <thead>
          <tr>
            {columns.map(([title, , style]) => (
              <th key={title} scope="col" class={style}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={keyOf?.(row) ?? index}>
              {columns.map(([title, cell, style]) => (
                <td key={title} class={style} data-title={title}>
                  {style ? cell(row) : <div class="cell">{cell(row)}</div>}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Cursors lead only onward. The browser's Back goes to the page before. Each list of a screen has its own `name`. */
export function Pager({ next, name = "cursor" }: { next: string | null; name?: string }) {
  const cursor = useRoute().query[name];
  if (!cursor && !next) return null;
  return (
    <nav class="pager" aria-label="Pages">
      {cursor && <a href={here({ [name]: undefined })}>First page</a>}
      {next && <a href={here({ [name]: next })}>Next page</a>}
    </nav>
  );
}

interface PagedTableProps<Row> extends Pick<TableProps<Row>, "keyOf" | "empty"> {
  reading: Reading<{ items: Row[]; next: string | null }>;
  /** A function, where a cell depends on the other rows. */
  columns: Column<Row>[] | ((rows: Row[]) => Column<Row>[]);
  /** As for `Pager`. */
  name?: string;
}

/** One page of a list that the API gives. */
export function PagedTable<Row>({ reading, columns, name, ...table }: PagedTableProps<Row>) {
  return (
    <Loaded reading={reading}>
      {({ items, next }) => (
        <>
          <Table {...table} rows={items} columns={typeof columns === "function" ? columns(items) : columns} />
          <Pager name={name} next={next} />
        </>
      )}
    </Loaded>
  );
}
