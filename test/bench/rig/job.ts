import type { Figure } from "./figures.ts";

export const CONTESTANTS = ["embedded", "fleet", "reparse", "crawlee", "scrapy"] as const;
export type Contestant = (typeof CONTESTANTS)[number];

export interface Options {
  runs: number;
  /** Multiplies the size of a job. The targets are meant for 1. */
  scale: number;
  only: Contestant[];
  /** A folder of HTML files, gzipped or not, for `large-pages` to serve in place of the pages that it makes up. */
  pages?: string | undefined;
}

export type Job = (options: Options) => Promise<Figure[]>;

export function scaled(fullSize: number, { scale }: Options, least = 1): number {
  return Math.max(least, Math.round(fullSize * scale));
}

/** Works with something that must be closed afterwards. */
export async function closing<Held extends { close(): Promise<void> }, Result>(
  opening: Held | Promise<Held>,
  work: (held: Held) => Promise<Result>,
): Promise<Result> {
  const held = await opening;
  try {
    return await work(held);
  } finally {
    await held.close();
  }
}
