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

export function changesSite(details: RequestDetails): boolean {
  return isPost(details) || isLogin(details);
}

/** The mark of a link, given the request whose page it was found on. */
export function afterOf(page: RequestDetails, link: RequestDetails): After | undefined {
  const { handler, after = {} } = page;
  const login = isLogin(page) ? handler : after.login;
  // A POST is not sent again merely for having followed another, and a login never is.
  if (changesSite(link)) return login === undefined || isLogin(link) ? undefined : { login };
  const post = isLogin(page) ? undefined : isPost(page) ? handler : after.post;
  if (login === undefined && post === undefined) return undefined;
  const byData = changesSite(page) && link.data !== undefined && link.reuseMs === undefined;
  return { login, post, ...(byData && { byData }) };
}
