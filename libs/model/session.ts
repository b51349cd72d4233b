/** A run's login: what a source says of it, what fetchers know of it, and how its requests are marked. */
import { type Ending, type RequestDetails, skipped } from "./request.ts";

/** Above any priority that a source can give. While a session is being renewed, only such requests are handed out. */
export const SESSION_PRIORITY = 1_500_000_000;

/** In place of a handler's name, for a login whose response needs none. */
export const NO_HANDLER = "";

/** The check that fails where a run cannot log in. */
export const SESSION_CHECK = "session";

/** The cause of a request that met a lapse. It ends like that only until the session is back. */
export const LAPSED = "expired";

export interface TokenSettings {
  /** A path into a JSON body, a response header, or a pattern whose first group is the token. */
  from?: string | { source: string; flags: string } | undefined;
  header?: string | undefined;
  sites?: string[] | undefined;
}

export interface SessionSettings {
  hasLogin: boolean;
  hasCookies: boolean;
  /** The source has its own rule for a lapse, which only a parser can apply. */
  hasExpired: boolean;
  keep: boolean;
  token?: TokenSettings | false | undefined;
}

/** What a login's responses held that must stay out of the store. */
export interface Tokens {
  /** By the names that their markers have. */
  values: Record<string, string>;
  /** The one that goes with requests, and the origin that gave it. */
  bearer?: { name: string; issuer: string } | undefined;
}

/** What comes with each claim. */
export interface SessionFacts {
  /** The login's own URL, and then the form that it led to. */
  loginUrls: string[];
  tokens: Tokens | null;
  /** Which of the source's proxies it keeps to, modulo their number. */
  proxy: number;
}

/** A source that only keeps its cookies has said nothing of being logged in. */
export function canLapse(settings: SessionSettings | undefined): boolean {
  return Boolean(settings?.hasLogin || settings?.hasCookies || settings?.hasExpired);
}

export function lapsed(sign: string): Ending {
  return skipped(LAPSED, sign);
}

export function isLoginStep({ after }: Pick<RequestDetails, "after">): boolean {
  return after?.session === "login" || after?.session === "loggedIn";
}

/** It is a step of a login, or a look at whether the login still works. Neither is part of the crawl. */
export function isSessionStep({ after }: Pick<RequestDetails, "after">): boolean {
  return after?.session !== undefined;
}

/** It goes without the run's cookies and token. */
export function isGuest({ after }: Pick<RequestDetails, "after">): boolean {
  return after?.session === "guest";
}
