/**
 * A POST or a login may change any page, so what is followed from one is read anew. Only the handlers' names mark such
 * a request. So there are few marks and a crawl ends, and a form's token does not change keys from run to run.
 */
import type { After, RequestDetails } from "./request.ts";
import { hasSecret } from "./secrets.ts";

function isPost({ method }: RequestDetails): boolean {
  return method !== undefined && method !== "HEAD" && method !== "OPTIONS";
}

function isLogin({ body = "", rendering }: RequestDetails): boolean {
  return hasSecret(body) || /passw|\b(pass|pwd?)\b/i.test(body) || rendering?.secrets !== undefined;
}

/** Of a step of `session.login`, where a header or the URL may hold them too. */
export function sendsCredentials(details: RequestDetails): boolean {
  const types = details.rendering?.actions?.some((action) => "fill" in action);
  return isLogin(details) || Boolean(details.secrets?.length || details.headers?.authorization || types);
}

/** It is the step of `session.login` that sends the credentials, or a later one. */
export function isPastCredentials(details: RequestDetails): boolean {
  const { session } = details.after ?? {};
  return session === "loggedIn" || (session === "login" && sendsCredentials(details));
}

/** Of a source with no `session`, which logs in like any other request. */
export function followsLogin(details: RequestDetails): boolean {
  return details.after?.login !== undefined || isLogin(details);
}

export function changesSite(details: RequestDetails): boolean {
  return isPost(details) || isLogin(details);
}

function postsBefore(page: RequestDetails, link: RequestDetails): After | undefined {
  const { handler, after = {} } = page;
  const login = isLogin(page) ? handler : after.login;
  // A POST is not sent again merely for having followed another, and a login never is.
  if (changesSite(link)) return login === undefined || isLogin(link) ? undefined : { login };
  const post = isLogin(page) ? undefined : isPost(page) ? handler : after.post;
  if (login === undefined && post === undefined) return undefined;
  const byData = changesSite(page) && link.data !== undefined && link.reuseMs === undefined && !link.refresh;
  return { login, post, ...(byData && { byData }) };
}

/** The mark of a link, given the request whose page it was found on. */
export function afterOf(page: RequestDetails, link: RequestDetails): After | undefined {
  const after = postsBefore(page, link);
  return page.after?.session ? { ...after, session: isPastCredentials(page) ? "loggedIn" : "login" } : after;
}
