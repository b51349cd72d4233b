import { domainOf } from "../../../model/domain.ts";
import { canLapse, isLoginStep } from "../../../model/session.ts";
import type { PageReply, PageRequest } from "../../../net/browser/page-network.ts";
import type { Head } from "../../../policy/fetch/redirects.ts";
import type { Attempt } from "../attempt.ts";
import type { Received } from "../transmit.ts";

/** What a rendered page's calls to its own domain show of the run's session. */
export class SessionCalls {
  /** Of a login's page. One of them may hold its token. */
  readonly posts: { url: string; response: PageReply }[] = [];
  readonly #refused = new Set<string>();

  constructor(private readonly page: Attempt) {}

  /** A script may renew its token and ask again, so only a call's last answer counts. */
  get isRefused(): boolean {
    return this.#refused.size > 0;
  }

  note({ url, method }: PageRequest, response: PageReply): void {
    const { claim, run, details } = this.page;
    if (!canLapse(run.settings.session) || domainOf(url) !== claim.site.domain) return;
    if (isLoginStep(details)) {
      if (method === "POST") this.posts.push({ url: url.href, response });
    } else if (response.status === 401) this.#refused.add(url.href);
    else this.#refused.delete(url.href);
  }
}

/** What a site would have answered in place of a script that turns the visitor away, so that a reparse sees it too. */
export function turnedAway(document: Received, to?: URL): Received {
  const head: Head = to ? { status: 302, headers: { location: to.href } } : { status: 401, headers: {} };
  return { ...document, response: { ...document.response, ...head, setCookies: [], body: null } };
}
