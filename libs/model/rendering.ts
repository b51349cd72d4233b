import type { Pattern } from "./patterns.ts";

export type Resource = "images" | "media" | "fonts";

/** One step in the browser. Selectors are CSS, and `seconds` bounds the wait for one. Default: 10. */
export type Action = { seconds?: number } & (
  | { waitFor: string }
  | { click: string }
  /** `value` may hold a `secret()`. */
  | { fill: string; value: string }
  /** A key, such as `"Enter"`. */
  | { press: string }
  /** Scrolls to the bottom up to this many times, and stops once the page no longer grows. */
  | { scroll: number }
);

/** What a request asks of the browser. */
export interface Rendering {
  waitFor?: string;
  actions?: Action[];
  /** The secrets that the actions use. */
  secrets?: string[];
  screenshot?: "viewport" | "full";
  capture?: Pattern[];
  load?: Resource[];
}

/** What is stored beside a rendered page: a PNG, and a JSON list of CapturedResponse. */
export type Attachments<Form> = { screenshot?: Form; captured?: Form };

/** A JSON response that a page's scripts asked for. */
export interface CapturedResponse {
  url: string;
  method: string;
  status: number;
  json: unknown;
}

/** The attribute of the element that holds a frame's content in its page. Its value is the frame's URL. */
export const FRAME_MARK = "data-creel-frame";

export const BUILT_IN_ENGINES = ["http", "browser", "auto"];
