/** Which redirects show a fetcher that the session has lapsed. What a page or a status shows is a parser's to say. */
import type { Ending } from "../../model/request.ts";
import { canLapse, isLoginStep, isSessionStep, lapsed, type SessionFacts } from "../../model/session.ts";
import type { AttemptFacts } from "../fetch/attempt.ts";
import { isAtLogin, namesLogin, namesLogout } from "./addresses.ts";

/** A source that has only a browser's cookies names no login. */
function isLogin(url: URL, { loginUrls }: SessionFacts): boolean {
  return loginUrls.length === 0 ? namesLogin(url) : loginUrls.some((login) => isAtLogin(url, new URL(login)));
}

/** A source's own rule has the say wherever it will get to see the page, which is if the redirect `isFollowed`. */
export function lapseAt(attempt: AttemptFacts, to: URL, isFollowed: boolean): Ending | null {
  const { claim, run, details } = attempt;
  const { session } = claim.site;
  if (!session || !canLapse(run.settings.session) || claim.kind === "robots" || isLoginStep(details)) return null;
  // Some sites send a stale session to their logout. Following that would end a live one.
  if (namesLogout(to)) return lapsed(`it redirects to the logout at ${to.origin}${to.pathname}`);
  if (!isLogin(to, session) || isLogin(new URL(claim.url), session)) return null;
  if (run.settings.session?.hasExpired && isFollowed) return null;
  return lapsed(`it redirects to the login at ${to.origin}${to.pathname}`);
}

/** A session is lost with its proxy, and the next login can be made by another. */
export function hasSpareProxy({ run: { settings }, details, isRobots }: AttemptFacts): boolean {
  const isOfCrawl = !isRobots && !isSessionStep(details) && !details.proxy;
  return isOfCrawl && Boolean(settings.session?.hasLogin) && (settings.proxies?.length ?? 0) > 1;
}
