import type { Hop, RequestDetails } from "../../../model/request.ts";
import { Scope } from "../../../model/scope.ts";
import type { AttemptFacts, RequestFacts, RunFacts, SiteFacts } from "../attempt.ts";

const PAGE_URL = "https://shop.example/p/1";

export interface Differences extends Partial<Omit<RequestFacts, "site">> {
  site?: Partial<SiteFacts>;
  run?: Partial<RunFacts>;
  settings?: Partial<RunFacts["settings"]>;
  details?: Partial<RequestDetails>;
  hop?: Partial<Hop>;
  jitter?: number;
}

const SITE: SiteFacts = {
  ...{ domain: "shop.example", offline: false, wasAlive: false, dead: null, blocked: null },
  ...{ refusedForMs: 0, refusedInARow: 0, hasBrokenPages: false, robotsEdition: "edition", robotsFresh: true },
  ...{ rateLimit: { intervalMs: 1000 }, backoff: { pausedForMs: 0 } },
};

const SETTINGS: RunFacts["settings"] = {
  ...{ name: "shop", retries: 2, scope: {}, userAgent: "creel", headers: {} },
  limits: { refusalSeconds: 3600, timeoutSeconds: 300, downloadSeconds: 900, maxRedirects: 3, maxUrlLength: 100 },
};

/** The first try of a plain link on a healthy site, but for what is given. */
export function attemptWith({ site, run, jitter = 1, ...given }: Differences = {}): AttemptFacts {
  const { settings: ownSettings, details: ownDetails, hop: ownHop, ...request } = given;
  const claim: RequestFacts = {
    ...{ kind: "page", url: PAGE_URL, origin: "https://shop.example", responseKey: "0".repeat(32) },
    ...{ isStart: false, probe: null, attempts: 0, singledOut: false, stored: null, site: { ...SITE, ...site } },
    ...{ key: "1".repeat(32), referrer: null, hasOwnResponse: false },
    ...request,
  };
  const settings = { ...SETTINGS, ...ownSettings };
  const details = { handler: "parse", ...ownDetails };
  const hop = ownHop ? { url: claim.url, trail: [], stateful: false, foreign: false, ...ownHop } : null;
  const exchange = hop ?? { url: claim.url, ...details };
  const flags = { ignoresRobots: false, replayedCap: undefined, replaysUnmarkedRun: false };
  return {
    ...{ claim, details, hop, exchange, jitter, url: new URL(exchange.url), isRobots: claim.kind === "robots" },
    run: { settings, scope: new Scope(settings.scope), parserVersion: "one", ...flags, ...run },
  };
}
