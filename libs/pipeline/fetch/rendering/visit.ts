import type { LRUCache } from "lru-cache";
import { isSameSite } from "../../../model/credentials.ts";
import { mediaTypeOf } from "../../../model/media-type.ts";
import { UrlFilter } from "../../../model/patterns.ts";
import type { CapturedResponse } from "../../../model/rendering.ts";
import { failed, type Hop } from "../../../model/request.ts";
import type { Secrets } from "../../../model/secrets.ts";
import type { PageReply, PageRequest } from "../../../net/browser/page-network.ts";
import { type EngineResponse, FetchFault } from "../../../net/engine.ts";
import { isRedirect } from "../../../policy/fetch/redirects.ts";
import { lapseAt } from "../../../policy/session/lapses.ts";
import { CreelError } from "../../../util/errors.ts";
import { parseJson } from "../../../util/parse-json.ts";
import { encodingOf } from "../../../util/text/encoding.ts";
import type { Backends } from "../../backends.ts";
import { Attempt } from "../attempt.ts";
import { type Prepared, type Received, transmit } from "../transmit.ts";
import { type Navigator, PageEnded } from "./navigator.ts";
import { isRenderable } from "./needs-browser.ts";
import { isEnding, PageCalls } from "./page-calls.ts";
import { SessionCalls, turnedAway } from "./session-calls.ts";

const MAX_REQUESTS = 1000;
const MAX_NAVIGATIONS = 50;
/** All that a page loads, as a multiple of the limit for one body. */
const BODIES_A_PAGE = 4;
/** With these, or no answer at all, from its own origin, a page would be stored with a part missing. */
const PASSING_STATUSES = [429, 502, 503, 504];
/** Of a request's own headers, these are about its first exchange alone. */
const FIRST_ONLY_HEADER = /^(content-|if-|accept$|range$|referer$|origin$)/;

export interface VisitTools {
  backends: Backends;
  navigator: Navigator;
  /** Scripts and styles, so that a site serves each once and not once a page. */
  code: LRUCache<string, PageReply>;
  prepare(attempt: Attempt, cookies: string): Promise<Omit<Prepared, "cookies">>;
}

/** A navigation came to something other than a page, which then stands as the request's response. */
export class Arrived extends CreelError {
  constructor(readonly received: Received) {
    super("The page went on to something that is not rendered");
  }
}

function replyOf({ status, headers, setCookies, body }: EngineResponse): PageReply {
  return { status, headers, setCookies, body: Buffer.isBuffer(body) ? body : Buffer.alloc(0) };
}

function isShareable({ status, headers, setCookies }: PageReply): boolean {
  const isPrivate = /no-store|no-cache|private|max-age=0\b/.test(headers["cache-control"] ?? "");
  const varies = (headers.vary ?? "").replace(/accept-encoding|[\s,]/gi, "") !== "";
  const isCode = /script|css/.test(mediaTypeOf(headers));
  return status === 200 && isCode && setCookies.length === 0 && !isPrivate && !varies;
}

/** Decides on, and fetches, all that one page asks for while it is open. */
export class Visit {
  /** The document that the page shows. */
  current: Received;
  wireBytes = 0;
  /** Where it has navigated. */
  readonly documents: URL[];
  readonly calls: PageCalls;
  readonly session: SessionCalls;
  readonly #captured: [order: number, CapturedResponse][] = [];
  readonly #isCaptured: (url: string) => boolean;
  #requests = 0;
  #navigations = 0;
  #loadedBytes = 0;

  constructor(
    private readonly tools: VisitTools,
    private readonly page: Attempt,
    first: Received,
    private readonly typed: Secrets,
    private readonly isHeld: () => boolean,
  ) {
    this.current = first;
    this.documents = [page.url];
    this.calls = new PageCalls(tools.backends, tools.navigator, page, isHeld);
    this.session = new SessionCalls(page);
    const include = page.details.rendering?.capture;
    this.#isCaptured = include ? new UrlFilter({ include }).includes : () => false;
  }

  get captured(): CapturedResponse[] {
    return this.#captured.toSorted(([a], [b]) => a - b).map(([, response]) => response);
  }

  async load(request: PageRequest, signal: AbortSignal): Promise<PageReply | null> {
    const { kind, url } = request;
    if (kind === "navigation" && this.#requests++ === 0)
      return { ...this.#documentOf(this.current.response), setCookies: [] };
    const isOptional = kind === "images" || kind === "media" || kind === "fonts";
    if (isOptional && !this.page.details.rendering?.load?.includes(kind)) return null;
    if (++this.#requests > MAX_REQUESTS) throw tooMany(`${MAX_REQUESTS} requests`);
    if (this.#leaksSecret(request)) {
      if (kind !== "navigation") return null;
      throw new PageEnded(failed("redirect", `it goes on to ${url.origin}, and a secret is not sent to another site`));
    }
    if (kind === "navigation") return this.#navigate(request, signal);
    const isVital = (kind === "code" || kind === "data") && url.origin === new URL(this.current.url).origin;
    const reply = await (kind === "frame"
      ? this.#navigate(request, signal)
      : this.#loadPart(request, isVital, signal)
    ).catch((error) => (error instanceof FetchFault && !isVital ? null : Promise.reject(error)));
    if (isVital && reply && PASSING_STATUSES.includes(reply.status)) {
      throw new FetchFault("render", `The page needs ${url.pathname}, which gave HTTP ${reply.status}`);
    }
    return reply;
  }

  #leaksSecret({ url, body, headers }: PageRequest): boolean {
    if (isSameSite(this.page.url, url)) return false;
    const sent = [url.href, body?.toString(), ...Object.values(headers)].join("\n");
    return this.typed.concealFields(sent) !== sent;
  }

  /** The page's own claim, moved to what the page asks for, so that headers and credentials follow the usual rules. */
  #attemptAt({ url, method }: PageRequest): Attempt {
    const { claim, run, exchange } = this.page;
    const foreign = Boolean(this.page.hop?.foreign) || !isSameSite(this.page.url, url);
    const own = Object.entries(foreign ? {} : (exchange.headers ?? {})).filter(([n]) => !FIRST_ONLY_HEADER.test(n));
    const hop: Hop = {
      ...{ url: url.href, method, foreign, trail: [], stateful: true },
      headers: Object.fromEntries(own),
    };
    // A page could spell a secret's marker in a URL, so only headers that hold one make it known.
    if (!foreign && !/\*secret\./.test(url.href)) hop.secrets = exchange.secrets;
    return new Attempt({ ...claim, hop: JSON.stringify(hop), stored: null, referrer: null }, run);
  }

  /** The browser reads a document in the source's `encoding`, as a handler would. */
  #documentOf(response: EngineResponse): PageReply {
    const reply = replyOf(response);
    const { headers, body } = reply;
    const { encoding } = this.page.run.settings;
    if (!encoding || !mediaTypeOf(headers).includes("html")) return reply;
    const type = `${mediaTypeOf(headers)}; charset=${encodingOf(body, headers["content-type"], encoding)}`;
    return { ...reply, headers: { ...headers, "content-type": type } };
  }

  async #prepare(attempt: Attempt, { headers, body }: PageRequest): Promise<Omit<Prepared, "cookies">> {
    const { cookie = "", "accept-encoding": _, ...browsers } = headers;
    const prepared = await this.tools.prepare(attempt, cookie);
    const { request } = prepared;
    // What a script says of its own call wins over the source's headers, but the browser's language does not.
    if (request.headers["accept-language"]) delete browsers["accept-language"];
    return { ...prepared, request: { ...request, body, headers: { ...request.headers, ...browsers } } };
  }

  async #navigate(request: PageRequest, signal: AbortSignal): Promise<PageReply | null> {
    const isMain = request.kind === "navigation";
    if (isMain && ++this.#navigations > MAX_NAVIGATIONS) throw tooMany(`${MAX_NAVIGATIONS} navigations`);
    const endIfLapsed = (isFollowed: boolean): void => {
      if (isMain && lapseAt(this.page, request.url, isFollowed))
        throw new Arrived(turnedAway(this.current, request.url));
    };
    endIfLapsed(true);
    const wanted = this.#attemptAt(request);
    const prepared = await this.#prepare(wanted, request);
    const received = await this.calls.navigate(request, wanted, signal, ({ attempt, permit }) =>
      transmit(this.tools.backends, { ...prepared, attempt }, permit, this.isHeld, signal),
    );
    if (isEnding(received)) {
      endIfLapsed(false);
      return isMain ? Promise.reject(new PageEnded(received)) : null;
    }
    const reply = this.#count(received.response);
    if (isMain) this.documents.push(request.url);
    if (isRedirect(reply) || reply.status === 204) return reply;
    if (!isRenderable(received)) return isMain ? Promise.reject(new Arrived(received)) : null;
    if (isMain) this.current = received;
    return this.#documentOf(received.response);
  }

  async #loadPart(request: PageRequest, isVital: boolean, signal: AbortSignal): Promise<PageReply | null> {
    const { run } = this.page;
    const order = this.#requests;
    const key = request.kind === "code" && request.method === "GET" ? `${run.id} ${request.url}` : "";
    const known = this.tools.code.get(key);
    if (known) return known;
    const response = await this.calls.call(request, await this.#prepare(this.#attemptAt(request), request), signal);
    if (isEnding(response)) {
      if (!isVital || response.cause !== "refused") return null;
      throw new FetchFault("render", `The page needs ${request.url.pathname}, but ${response.reason}`);
    }
    const reply = this.#count(response);
    if (key && isShareable(reply)) this.tools.code.set(key, reply);
    if (request.kind === "data") this.session.note(request, reply);
    if (request.kind === "data" && this.#isCaptured(request.url.href)) this.#capture(order, request, reply);
    return reply;
  }

  #capture(order: number, { url, method }: PageRequest, { status, body }: PageReply): void {
    try {
      this.#captured.push([order, { url: url.href, method, status, json: parseJson(new TextDecoder().decode(body)) }]);
    } catch {
      // Sites give JSON all manner of types, so only parsing tells what is not JSON.
    }
  }

  #count(response: EngineResponse): PageReply {
    const reply = replyOf(response);
    this.wireBytes += response.wireBytes;
    this.#loadedBytes += reply.body.length;
    if (this.#loadedBytes > BODIES_A_PAGE * this.page.run.settings.limits.maxBytes) {
      throw tooMany(`${BODIES_A_PAGE} times limits.maxBytes`);
    }
    return reply;
  }
}

function tooMany(limit: string): PageEnded {
  return new PageEnded(failed("render", `what the page loads is past the limit of ${limit}`));
}
