import type { Ledger } from "../ledger/db/ledger.ts";
import { type LatestResponse, latestResponse } from "../ledger/responses/latest-response.ts";
import { knownSources } from "../ledger/runs/runs.ts";
import { normaliseUrl, responseKey } from "../model/identity.ts";
import { parseRefresh, REFRESHES_TO } from "../model/refresh.ts";
import { withoutFragment } from "../model/routes.ts";
import { isRedirect } from "../policy/fetch/redirects.ts";
import { digest } from "../util/digest.ts";
import { EXTRACTORS } from "./extract.ts";

const MAX_REDIRECTS = 10;

/** What a plain GET of a URL last gave to some sources or to any, at the end of its redirects. */
export async function storedResponse(ledger: Ledger, start: URL, only?: string[]): Promise<LatestResponse | null> {
  const sources = only ?? [...Object.values(EXTRACTORS), ...(await knownSources(ledger)).map(({ name }) => name)];
  let url: URL | null = start;
  let trail: string[] = [];
  for (let hops = 0; url && hops <= MAX_REDIRECTS; hops++) {
    const normal = withoutFragment(normaliseUrl(url));
    const plain = sources.map((name) => responseKey(name, normal, {}));
    // After a redirect that set a cookie, a hop is also known by the one before it.
    const found = await latestResponse(ledger, [
      ...plain,
      ...trail.flatMap((last) => plain.map((key) => digest(last, key))),
    ]);
    if (!found) return null;
    const { key, ...response } = found;
    const location = isRedirect(response)
      ? response.headers.location
      : parseRefresh(response.headers[REFRESHES_TO])?.url;
    if (location === undefined) return response.sha256 ? response : null;
    [url, trail] = [URL.parse(location, response.url), [key]];
  }
  return null;
}
