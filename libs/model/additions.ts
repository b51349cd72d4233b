import type { Json } from "../util/json.ts";
import type { Counts } from "./counts.ts";

/** URLs that someone has fed to a run. */
export interface Addition {
  handler: string;
  urls: { url: string; data?: Json | undefined }[];
}

/** The count that marks a run which has no start requests, but only what was added to it. */
export const ONLY_ADDED = "partial.added";

export function hasOnlyAdded({ counts }: { counts: Counts }): boolean {
  return Boolean(counts[ONLY_ADDED]);
}
