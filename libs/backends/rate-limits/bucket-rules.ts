import { EXACT_INTERVAL_MS, SLOT_LEASE_MS } from "./buckets.ts";

const YEAR_MS = 365 * 24 * 3600 * 1000;

/**
 * Both kinds of bucket count in whole microseconds, so that they round alike. A site can ask for any delay at all:
 * one of more than a year is cut to a year, which keeps every sum exact.
 */
export function toMicroseconds(ms: number): number {
  return Math.ceil(Math.min(Math.max(ms, 0), YEAR_MS) * 1000);
}

/** The figures of both kinds of bucket. buckets.lua is given them under the same names. */
export const RULES = {
  EXACT_INTERVAL_US: toMicroseconds(EXACT_INTERVAL_MS),
  SLOT_LEASE_US: toMicroseconds(SLOT_LEASE_MS),
  /** A taker that waits on another request asks again after a tenth of the interval, within these bounds. */
  MIN_POLL_US: toMicroseconds(5),
  MAX_POLL_US: toMicroseconds(100),
  /** The most by which a slow answer is taken to mean that the site read its request late. */
  MAX_LATE_READ_US: toMicroseconds(50),
  /** Refusals double the delay up to the greater of this time and this many configured intervals. */
  MAX_BACKOFF_US: toMicroseconds(10_000),
  MAX_BACKOFF_INTERVALS: 4,
  /** The share of that delay which is left after a healthy answer. */
  RECOVERY_FACTOR: 0.9,
  /** The pause after a refusal with no Retry-After doubles from the first of these to the second. */
  FIRST_PAUSE_US: toMicroseconds(1000),
  MAX_PAUSE_US: toMicroseconds(60_000),
  MAX_THROTTLE_US: toMicroseconds(60_000),
  /** How many calls a rendered page may make ahead of the rate. */
  MAX_OWED_TOKENS: 20,
  /** How long an unused bucket outlives its pause and its interval. */
  KEEP_IDLE_US: toMicroseconds(600_000),
} as const;
