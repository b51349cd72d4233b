import type { Jobs, Stage } from "./queue.ts";

/** The same text for equal jobs, in whatever order their fields were written. */
export function jobKey(job: Jobs[Stage]): string {
  return JSON.stringify(job, Object.keys(job).sort());
}
