import { once } from "node:events";
import { printable } from "../../libs/util/printable.ts";

/** Writes a line of results, with backpressure. */
export async function print(text: string): Promise<void> {
  if (process.stdout.destroyed) return;
  if (!process.stdout.write(`${printable(text)}\n`)) await once(process.stdout, "drain").catch(() => {});
}

export function printJson(value: unknown): Promise<void> {
  return print(JSON.stringify(value));
}

/** With commas between the thousands. A counter may have a fraction, which takes none. */
export function figure(amount: number): string {
  return String(amount).replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

export function paramsText(params: Record<string, string>): string {
  return Object.entries(params)
    .map(([name, value]) => `${name}=${value}`)
    .join(" ");
}

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export function shorten(value: unknown, length = 100): string {
  const text = JSON.stringify(value ?? null);
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/** Rows of cells, in aligned columns. */
export function columns(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, index) =>
    rows.reduce((widest, row) => Math.max(widest, row[index]?.length ?? 0), 0),
  );
  return rows
    .map((row) =>
      row
        .map((cell, index) => cell.padEnd(widths[index] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
