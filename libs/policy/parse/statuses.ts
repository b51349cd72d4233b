/** Which responses reach a handler. */
import { type Ending, endingFor, failed, isTransientError, type RequestKind, skipped } from "../../model/request.ts";

export interface ResponseFacts {
  kind: RequestKind;
  isStart: boolean;
  url: string;
  status: number;
  /** Its request's `statuses`. */
  statuses?: number[] | undefined;
  /** What shows it to be a block page, or `true` where the source's own rule says so. */
  blockSign: string | boolean | null | undefined;
}

export function isRobotsUrl(url: string): boolean {
  return new URL(url).pathname === "/robots.txt";
}

/** Why a response gets no handler, if it does not. */
export function whyUnhandled(response: ResponseFacts): Ending | null {
  const { kind, url, status, blockSign } = response;
  if (blockSign) {
    const sign = blockSign === true ? "the source's own rule matched" : blockSign;
    return failed("blocked", `blocked: ${sign} (HTTP ${status})`);
  }
  if (status < 300 || (kind === "page" && response.statuses?.includes(status))) return null;
  if (isTransientError(status) || status === 429) return failed("status", `HTTP ${status}, and no retry is left`);
  // A site with no robots.txt may still have /sitemap.xml.
  if (kind === "sitemap" && isRobotsUrl(url)) return null;
  return endingFor(response, skipped("status", `HTTP ${status}`));
}
