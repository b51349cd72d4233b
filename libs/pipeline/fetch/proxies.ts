import { type Environment, Secrets } from "../../model/secrets.ts";
import { environmentProxies } from "../../net/environment-proxy.ts";
import type { Attempt } from "./attempt.ts";

/** A session keeps to one. robots.txt goes by any once that has failed it, or a dead proxy would pass for a dead site. */
function sourceProxies({ claim, run, isRobots }: Attempt): string[] {
  const { proxies } = run.settings;
  const { session } = claim.site;
  if (!session || (isRobots && claim.attempts > 0)) return proxies;
  return proxies.filter((_, index) => index === session.proxy % proxies.length);
}

/** The proxies that an attempt may go through, with their credentials: its own, else its source's, else the environment's. */
export function proxiesOf(attempt: Attempt, environment: Environment): string[] {
  const { details, url } = attempt;
  const { settings } = attempt.run;
  const isSetBySource = settings.proxies.length > 0 || settings.isDirect;
  if (!details.proxy && !isSetBySource) return environmentProxies(environment, url);
  const { urls, secrets: names = [] } = details.proxy ?? { urls: sourceProxies(attempt), secrets: settings.secrets };
  const secrets = new Secrets(names, environment);
  return urls.map((proxy) => secrets.revealUrl(proxy));
}
