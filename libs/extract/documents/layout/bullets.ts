import { type Rectangle, type Run, runOf } from "./sheet.ts";

/** More are the points of a chart. */
const MAX_DOTS = 200;

/** Browsers draw the bullets of a list as shapes. This gives a run for each small shape that stands before a line. */
export function bulletsOf(dots: Rectangle[], runs: Run[]): Run[] {
  return (dots.length > MAX_DOTS ? [] : dots).flatMap(({ left, right, top, bottom }) => {
    const level = runs.filter((run) => run.top < top && run.baseline > bottom && run.right > left - 2 * run.size);
    const next = level.reduce<Run | undefined>(
      (first, run) => (first && first.left < run.left ? first : run),
      undefined,
    );
    return next && next.left > right && next.left - right < 1.2 * next.size
      ? runOf({ ...next, text: "•", left, right })
      : [];
  });
}
