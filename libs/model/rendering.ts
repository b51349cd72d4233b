import type { Pattern } from "./patterns.ts";

export type Resource = "images" | "media" | "fonts";

/** One step in the browser. Selectors are CSS, and `seconds` bounds the wait for one. Default: 10. */
export type Action = { seconds?: number } & (
  | { waitFor: string }
  | { click: string }
  /** Clicks for as long as a match is shown and enabled, up to `max` times. Default: 20. */
  | { clickWhile: string; max?: number }
  | { hover: string }
  /** Chooses in a `<select>`, by an option's value or its label. */
  | { select: string; value: string | string[] }
  /** JavaScript to run in the page. What it gives, as JSON, is in `page.evaluated`. */
  | { evaluate: string }
  /** `value` may hold a `secret()`. */
  | { fill: string; value: string }
  /** A key, such as `"Enter"`. */
  | { press: string }
  /** Scrolls down for as long as the page grows, until it has done so this many times. */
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

/** What is stored beside a rendered page: a PNG, a JSON list of CapturedResponse, and one of what was evaluated. */
export type Attachments<Form> = { screenshot?: Form; captured?: Form; evaluated?: Form };

/** A JSON response that a page's scripts asked for. */
export interface CapturedResponse {
  url: string;
  method: string;
  status: number;
  json: unknown;
}

/** What a handler can read of a rendered page besides its body and its screenshot. */
export interface RenderedData {
  captured?: CapturedResponse[];
  evaluated?: unknown[];
}

/** A request of a page's own that was not sent. */
export interface RefusedCall {
  url: string;
  cause: string;
  reason: string;
}

/** The header of a rendered page that lists the first of them, as percent-encoded JSON. */
export const REFUSED_CALLS = "creel-refused-calls";

/** The attribute of the element that holds a frame's content in its page. Its value is the frame's URL. */
export const FRAME_MARK = "data-creel-frame";

export const BUILT_IN_ENGINES = ["http", "browser", "auto"];
