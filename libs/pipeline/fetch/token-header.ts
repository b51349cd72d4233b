import { isGuest } from "../../model/session.ts";
import { isTokenSite } from "../../policy/session/tokens.ts";
import type { Attempt } from "./attempt.ts";

/** The header that carries the login's token, where that belongs at this URL. */
export async function tokenHeader({
  claim,
  run,
  details,
  hop,
  url,
  isRobots,
}: Attempt): Promise<Record<string, string>> {
  const { bearer, values } = claim.site.session?.tokens ?? {};
  const token = bearer && values?.[bearer.name];
  if (!token || isRobots || hop?.foreign || isGuest(details)) return {};
  const settings = run.settings.session?.token || {};
  const issuer = new URL(bearer.issuer);
  const starts = { hasIssuer: await run.isStartSite(issuer), hasUrl: await run.isStartSite(url) };
  if (!isTokenSite(url, issuer, settings, starts)) return {};
  const { header = "authorization" } = settings;
  return { [header]: header === "authorization" ? `Bearer ${token}` : token };
}
