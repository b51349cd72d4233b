import { type Environment, Secrets } from "../../model/secrets.ts";
import { environmentProxies } from "../../net/environment-proxy.ts";
import type { Attempt } from "./attempt.ts";

/** The proxies that an attempt may go through, with their credentials: its own, else its source's, else the environment's. */
export function proxiesOf({ details, run: { settings }, url }: Attempt, environment: Environment): string[] {
  const isSetBySource = settings.proxies.length > 0 || settings.isDirect;
  if (!details.proxy && !isSetBySource) return environmentProxies(environment, url);
  const { urls, secrets: names = [] } = details.proxy ?? { urls: settings.proxies, secrets: settings.secrets };
  const secrets = new Secrets(names, environment);
  return urls.map((proxy) => secrets.revealUrl(proxy));
}
