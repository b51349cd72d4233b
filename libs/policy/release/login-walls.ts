/** Decides what becomes of requests that ended at one login form. */
import { type Ending, failed, skipped } from "../../model/request.ts";

const MANY = 3;
/** Most sites have a few links that only members can follow. */
const USUAL_SHARE = 0.1;

export interface LoginWall {
  form: string;
  requests: number;
  /** Those of them that a released run has met there before. */
  accepted: number;
}

export function areManyWalled(walled: number, requests: number): boolean {
  return walled >= MANY && walled > requests * USUAL_SHARE;
}

/** Null where they are few, and the form is a page like any other. */
export function endingAt({ form, requests, accepted }: LoginWall, discovered: number): Ending | null {
  if (requests < MANY) return null;
  const reason = `it ends at the login form ${form}, as ${requests} of ${discovered} requests do`;
  return requests - accepted > discovered * USUAL_SHARE
    ? failed("blocked", `blocked: ${reason}`)
    : skipped("login", reason);
}
