import { LRUCache } from "lru-cache";
import { noteBrowserNeed } from "../../../ledger/frontier/browser.ts";
import { readLocalStorage, writeLocalStorage } from "../../../ledger/frontier/cookies.ts";
import { isSameSite } from "../../../model/credentials.ts";
import { domainOf } from "../../../model/domain.ts";
import { REFUSED_CALLS } from "../../../model/rendering.ts";
import { failed } from "../../../model/request.ts";
import { routeOf, withoutFragment } from "../../../model/routes.ts";
import { Secrets } from "../../../model/secrets.ts";
import { isLoginStep } from "../../../model/session.ts";
import { SITE_ENCODING } from "../../../model/steady-headers.ts";
import { BrowserLost, type BrowserPool } from "../../../net/browser/browser-pool.ts";
import type { PageReply } from "../../../net/browser/page-network.ts";
import { type Rendered, render } from "../../../net/browser/render.ts";
import { FetchFault } from "../../../net/engine.ts";
import { timeLimitOf } from "../../../policy/fetch/attempt.ts";
import { UsageError } from "../../../util/errors.ts";
import { encodingOf } from "../../../util/text/encoding.ts";
import { throughOutages } from "../../outages.ts";
import type { Attempt } from "../attempt.ts";
import { RunCookies } from "../cookie-jar.ts";
import { takeTokens } from "../login-step.ts";
import type { Outgoing } from "../outgoing.ts";
import type { Prepared, Received } from "../transmit.ts";
import { PageEnded } from "./navigator.ts";
import { endIfLeftEmpty, refusedCallsHeader, withRefusedCall } from "./refused-calls.ts";
import { turnedAway } from "./session-calls.ts";
import { Arrived, Visit, type VisitTools } from "./visit.ts";

const CACHED_CODE_BYTES = 64 * 1024 * 1024;
const CACHED_CODE_MS = 10 * 60_000;
const MAX_STORAGE_CHARACTERS = 1024 * 1024;
/** These describe the document as it came, and not as it was rendered. */
const OUTDATED_HEADER = /^(content-(length|encoding)|etag|last-modified|creel-refused-calls)$/;

/** Gives a document that was fetched like any other to the browser, and takes back what its scripts made of it. */
export class Renderer {
  readonly #tools: VisitTools;

  constructor(
    tools: Omit<VisitTools, "code">,
    private readonly pool: BrowserPool,
    private readonly signal: AbortSignal,
  ) {
    const sizeCalculation = ({ body }: PageReply): number => body.length + 1000;
    const code = new LRUCache<string, PageReply>({ maxSize: CACHED_CODE_BYTES, ttl: CACHED_CODE_MS, sizeCalculation });
    this.#tools = { ...tools, code };
  }

  /** Throws a FetchFault or a PageEnded. */
  async render(prepared: Prepared, first: Received, isHeld: () => boolean): Promise<Received> {
    const { attempt, outgoing } = prepared;
    const typed = this.#typedSecrets(attempt);
    const once = async (): Promise<Received> => {
      const visit = new Visit(this.#tools, attempt, first, typed, isHeld);
      const hasLapsed = (): boolean => visit.session.isRefused && !attempt.run.settings.session?.hasExpired;
      try {
        const rendered = await this.#render(attempt, visit, typed, outgoing);
        if (!hasLapsed()) return rendered;
      } catch (error) {
        // What the page was waited for does not come without its data.
        if (!(error instanceof FetchFault)) throw error;
        if (!hasLapsed()) throw withRefusedCall(error, visit.calls.refused, outgoing);
      }
      throw new Arrived(turnedAway(visit.current));
    };
    try {
      return await once().catch((error) => (error instanceof BrowserLost ? once() : Promise.reject(error)));
    } catch (error) {
      if (error instanceof Arrived)
        return { ...error.received, url: outgoing.concealUrl(error.received.url), engine: "browser" };
      if (error instanceof PageEnded)
        throw new PageEnded({ ...error.ending, reason: outgoing.concealUrl(error.message) });
      throw error;
    }
  }

  #typedSecrets({ details, run }: Attempt): Secrets {
    try {
      return new Secrets(details.rendering?.secrets ?? [], this.#tools.backends.environmentOf(run.settings.name));
    } catch (error) {
      throw error instanceof UsageError ? new PageEnded(failed("secret", error.message)) : error;
    }
  }

  async #render(attempt: Attempt, visit: Visit, typed: Secrets, outgoing: Outgoing): Promise<Received> {
    const { ledger } = this.#tools.backends;
    const { claim, run, url, details } = attempt;
    const { limits, userAgent } = run.settings;
    const firstBytes = visit.current.response.wireBytes;
    const [jar, storage] = await this.#persist(() =>
      Promise.all([RunCookies.load(ledger, run.id, claim.site.domain), readLocalStorage(ledger, run.id, url.origin)]),
    );
    const rendered = await render(this.pool, {
      ...{ url: url.href, rendering: details.rendering ?? {}, userAgent, storage, signal: this.signal },
      cookies: await jar.forBrowser(),
      maxBytes: limits.maxBytes,
      timeoutMs: timeLimitOf(attempt).seconds * 1000,
      loaderFor: (signal) => (request) => visit.load(request, signal),
      isHeldBack: () => visit.calls.isHeldBack,
      reveal(value, pageUrl) {
        const revealed = typed.reveal(value);
        const at = new URL(pageUrl);
        if (revealed === value || isSameSite(new URL(claim.url), at)) return revealed;
        throw new PageEnded(
          failed("redirect", `it went on to ${at.origin}, and a secret is not typed at another site`),
        );
      },
    });
    visit.calls.close();
    const { refused } = visit.calls;
    const hasServed =
      isLoginStep(details) || details.rendering?.waitFor || visit.captured.length > 0 || rendered.evaluated;
    if (rendered.isBlank && !hasServed) endIfLeftEmpty(refused, outgoing);
    await this.#persist(() => this.#keepState(attempt, visit, rendered, storage));
    for (const post of visit.session.posts)
      await this.#persist(() => takeTokens(this.#tools.backends, { attempt, outgoing }, post));

    const { current } = visit;
    // A page that was asked for without a route keeps its name, whichever view it opens with.
    const route = url.hash && routeOf(rendered.url);
    const headers = Object.entries(current.response.headers).filter(([name]) => !OUTDATED_HEADER.test(name));
    const { body, headers: served } = current.response;
    const encoding = Buffer.isBuffer(body) && encodingOf(body, served["content-type"], attempt.run.settings.encoding);
    if (encoding && encoding !== "UTF-8") headers.push([SITE_ENCODING, encoding]);
    if (refused.length > 0) headers.push([REFUSED_CALLS, refusedCallsHeader(refused, outgoing)]);
    const captured = visit.captured.map((one) => ({ ...one, url: outgoing.concealUrl(one.url) }));
    return {
      ...current,
      url: outgoing.concealUrl(rendered.url.startsWith("http") ? withoutFragment(rendered.url) + route : current.url),
      engine: "browser",
      response: {
        ...current.response,
        headers: { ...Object.fromEntries(headers), "content-type": "text/html; charset=utf-8" },
        body: Buffer.from(rendered.html),
        wireBytes: firstBytes + visit.wireBytes,
      },
      attachments: {
        ...(rendered.screenshot && { screenshot: rendered.screenshot }),
        ...(rendered.evaluated && { evaluated: Buffer.from(outgoing.conceal(rendered.evaluated)) }),
        ...(details.rendering?.capture && { captured: Buffer.from(outgoing.conceal(JSON.stringify(captured))) }),
      },
    };
  }

  /** Only what this page changed is written, so that it undoes nothing of the pages that were open beside it. */
  async #keepState(attempt: Attempt, visit: Visit, rendered: Rendered, storageBefore = "[]"): Promise<void> {
    const { ledger } = this.#tools.backends;
    const { run, details, claim } = attempt;
    for (const domain of new Set(visit.documents.map(domainOf))) {
      await (await RunCookies.load(ledger, run.id, domain)).takeFromBrowser(rendered.cookiesBefore, rendered.cookies);
    }
    const { origin } = new URL(visit.current.url);
    const before = origin === attempt.url.origin ? storageBefore : "[]";
    if (rendered.storage !== before && rendered.storage.length <= MAX_STORAGE_CHARACTERS) {
      await writeLocalStorage(ledger, run.id, origin, rendered.storage);
    }
    if (details.engine === "auto") await noteBrowserNeed(ledger, run.settings.name, claim.origin);
  }

  #persist<Result>(work: () => Promise<Result>): Promise<Result> {
    return throughOutages(this.#tools.backends.log, this.signal, work);
  }
}
