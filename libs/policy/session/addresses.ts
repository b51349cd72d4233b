/** Which URLs log in, and which log out. */

import querystring from "node:querystring";
import { routeOf } from "../../model/routes.ts";
import { bareHost } from "../../model/scope.ts";
import { isHomePage } from "../release/addresses.ts";

const LOGS_IN = /^((user|wp|account)[-_]?)?(log|sign)[-_]?[io]n$|^(sso|authorize|anmelden|connexion)$/;
const LOGGING_OUT =
  "(log|sign)[-_ ]?(me[-_ ]?)?(out|off)|abmelden|ausloggen|uitloggen|(se[-_ ])?d[eé]connecter|d[eé]connexion|cerrar[-_ ]?sesi[oó]n|wyloguj|выйти|ログアウト|退出登录|로그아웃";
/** With at most one word before it, as in `UserLogout` and `customer-logout`, so that no article's slug matches. */
const LOGS_OUT = new RegExp(`^([a-z]{1,12}[-_]|user|do|account|customer|member|admin|auth|sso)?(${LOGGING_OUT})$`);
const SAYS_LOG_OUT = new RegExp(`^[^\\p{L}]*(${LOGGING_OUT})\\s*([([].*[)\\]])?[^\\p{L}]*$`, "iu");
/** These hold what a visitor looks for, or where to go afterwards. */
const NO_COMMAND = /^(q|s|k|query|search\w*|keywords?|terms?|tags?|next|from|\w*(return|redirect|refer)\w*)$/;

export const MENTIONS_LOGOUT = new RegExp(LOGGING_OUT, "i");

function wordsOf(text: string): string[] {
  return querystring
    .unescape(text)
    .toLowerCase()
    .split(/[/.:;]/);
}

function hasWord({ pathname, searchParams, hash }: URL, word: RegExp): boolean {
  const commands = [...searchParams].filter(([name]) => !NO_COMMAND.test(name.toLowerCase()));
  return [pathname, hash.replace(/\?.*/, ""), ...commands.flat()].flatMap(wordsOf).some((one) => word.test(one));
}

/** Whether a URL says by itself that it is a login page. */
export function namesLogin(url: URL): boolean {
  return hasWord(url, LOGS_IN);
}

export function namesLogout(url: URL): boolean {
  return hasWord(url, LOGS_OUT);
}

/** For the whole text of a link. */
export function saysLogOut(text: string): boolean {
  return text.length < 100 && SAYS_LOG_OUT.test(text);
}

/** The form that a login was redirected to, without what differs for each visit. Null where that leaves the home page. */
export function formAt({ origin, pathname, searchParams }: URL): string | null {
  const naming = [...searchParams].filter(([, value]) => wordsOf(value).some((word) => LOGS_IN.test(word)));
  if (naming.length > 0) return `${origin}${pathname}?${new URLSearchParams(naming)}`;
  return isHomePage(origin + pathname) ? null : origin + pathname;
}

function placeOf(url: URL): string {
  const path = querystring.unescape(url.pathname).replace(/;.*/, "").replace(/\/$/, "");
  return `${bareHost(url)}:${url.port}${path}${routeOf(url.hash).replace(/\?.*/, "")}`;
}

/**
 * A site adds where to return to, so the query may hold more. It counts at all only where the path does not say that
 * it is the login, as in `/index.php?title=Special:UserLogin`.
 */
export function isAtLogin(url: URL, login: URL): boolean {
  if (placeOf(url) !== placeOf(login)) return false;
  if (namesLogin(new URL(login.pathname, login))) return true;
  return [...login.searchParams].every(
    ([name, value]) => NO_COMMAND.test(name.toLowerCase()) || url.searchParams.get(name) === value,
  );
}
