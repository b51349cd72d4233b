/** The session ids that servers write into URLs for clients without cookies. They name a visit, not a page. */

/** ASP.NET puts its own in a folder, as in /(S(lit3py55t21z5v55vlm25s55))/cart.aspx. */
const SESSION_FOLDER = /\/\((?:(?:[A-Z]\([\w-]+\))+|[a-z\d]{24})\)(?=\/)/;
const PATH_PARAMETER = /;(?:(?:jsessionid|phpsessid)=[^;/]*|(?:sid|sessionid)=[^;/]{16,})/gi;
/** Some forums separate their parameters with semicolons. */
const QUERY_PARAMETER =
  /(?<=[?&;])(?:jsessionid|phpsessid|phpsessionid|aspsessionid[a-z]{0,8}|asp\.net_sessionid|cftoken|cgisessid|oscsid|zenid|xtcsid|modsid|force_sid)=[^&;]*;?/gi;
/** It is ColdFusion's only beside a `CFTOKEN`. */
const CFID = /(?<=[?&])cfid=\d+/i;

/** These names may also pick a page's content, so the value must look random too. */
const LIKELY_NAME = /^(?:sid|sess|sess_?id|session|session[_-]?id)$/i;
const RANDOM_VALUE = /^(?=.*\d)(?=.*[a-z])[a-z\d]{24,}$/i;

export function hasSessionFolder(url: string): boolean {
  return SESSION_FOLDER.test(url);
}

export function pathWithoutSession(path: string): string {
  return /[;(]/.test(path) ? path.replace(SESSION_FOLDER, "").replace(PATH_PARAMETER, "") : path;
}

/** Without the parameters whose names only ever stand for a session. It may leave an empty pair behind. */
export function queryWithoutSession(search: string): string {
  const rest = search.replace(QUERY_PARAMETER, "");
  if (rest === search) return search;
  return (/cftoken=/i.test(search) ? rest.replace(CFID, "") : rest).replace(/;(?=&|$)/, "");
}

/** Gives the very same URL where it has nothing that looks like a session id under a common name, such as `sid`. */
export function withoutLikelySession(url: URL): URL {
  if (!url.search) return url;
  const pairs = url.search.slice(1).split("&");
  const kept = pairs.filter((pair) => {
    const [name = "", value = ""] = pair.split("=");
    // vBulletin calls it "s", which elsewhere is a search or a signature.
    if (name === "s") return !(url.pathname.endsWith(".php") && /^[\da-f]{32}$/.test(value));
    return !(LIKELY_NAME.test(name) && RANDOM_VALUE.test(value));
  });
  return kept.length === pairs.length ? url : Object.assign(new URL(url), { search: kept.join("&") });
}
