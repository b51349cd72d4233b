import querystring from "node:querystring";
import type { z } from "zod";
import { afterOf } from "../../model/after-posts.ts";
import { ENCTYPES, formContent, mapFormValues } from "../../model/form.ts";
import { normaliseUrl, requestKey, responseKey, toggleMark, variantOf } from "../../model/identity.ts";
import type { ReferrerPolicy } from "../../model/referrer.ts";
import { type NewRequest, type RequestDetails, type RequestKind, skipped } from "../../model/request.ts";
import { mayUseBrowser } from "../../model/routes.ts";
import type { Scope } from "../../model/scope.ts";
import { sealSecrets } from "../../model/secrets.ts";
import { NO_HANDLER, SESSION_PRIORITY } from "../../model/session.ts";
import { withoutLikelySession } from "../../model/session-ids.ts";
import { UsageError } from "../../util/errors.ts";
import { isPlainObject, toJson } from "../../util/json.ts";
import { outputEncoding } from "../../util/text/encode.ts";
import { suggest, validate } from "../../util/validate.ts";
import type { Definition } from "../source/definition.ts";
import { listingOptions, requestOptions } from "../source/option-schemas.ts";
import { engineChoiceOf } from "./engine-choice.ts";

/** A source, with what its requests are made from. */
export interface RequestSource extends Definition {
  urlScope: Scope;
  /** By handler. */
  plainTemplates: Map<string, RequestTemplate>;
}

type Options = z.output<typeof requestOptions>;

/** What the page that a request is made on knows about it. */
export interface Sender {
  /** Asked only where it matters, since it may have to parse the page. */
  formCharset(): string;
  /** Lets a field use the secrets that the page echoed. */
  withLentSecrets(text: string): string;
}

function charsetOf({ charset, form }: Options, sender: Sender | undefined): string {
  if (charset) return outputEncoding(charset);
  const text = JSON.stringify(form ?? null);
  return sender && /[^\0-\x7f]|\*secret\./.test(text) ? sender.formCharset() : "UTF-8";
}

type SentPart = Pick<RequestDetails, "method" | "headers" | "body" | "charset" | "secrets">;

function sentPart(options: Options, sender: Sender | undefined): SentPart {
  const { body, json, form, enctype = ENCTYPES[0] } = options;
  const secrets = new Set<string>();
  const charset = json === undefined ? charsetOf(options, sender) : "UTF-8";
  let content: { body: string; type?: string } | undefined = body === undefined ? undefined : { body };
  if (json !== undefined) content = { body: JSON.stringify(json), type: "application/json" };
  if (form !== undefined) {
    // A multipart boundary is made from the fields, so they are sealed first.
    const sealed = mapFormValues(form, (value) => sealSecrets(sender?.withLentSecrets(value) ?? value, secrets));
    content = formContent(sealed, enctype, charset);
  }
  const method = options.method ?? (content ? "POST" : "GET");
  if (content && (method === "GET" || method === "HEAD"))
    throw new UsageError(`a ${method} request cannot have a body`);
  const headers = Object.entries({ ...(content?.type && { "content-type": content.type }), ...options.headers });
  const sent = {
    method: method === "GET" ? undefined : method,
    headers: headers.length
      ? Object.fromEntries(headers.map(([name, value]) => [name, sealSecrets(value, secrets)]))
      : undefined,
    body: content && sealSecrets(content.body, secrets),
    charset: charset === "UTF-8" ? undefined : charset,
  };
  return { ...sent, secrets: secrets.size ? [...secrets] : undefined };
}

function controlPart(
  options: Pick<Options, "proxy" | "timeoutSeconds" | "statuses" | "onError">,
): Partial<RequestDetails> {
  const { proxy, timeoutSeconds, statuses, onError } = options;
  const secrets = new Set<string>();
  const urls = proxy?.map((url) => sealSecrets(url, secrets));
  return {
    proxy: urls && { urls, secrets: secrets.size > 0 ? [...secrets] : undefined },
    timeoutSeconds,
    statuses: statuses?.length ? statuses : undefined,
    onError,
  };
}

function storedData(data: unknown): RequestDetails["data"] {
  const json = toJson(data, "data");
  return json === null || (isPlainObject(json) && Object.keys(json).length === 0) ? undefined : json;
}

/** All of a request but its URL, worked out once for the many links that share it. */
export class RequestTemplate {
  /** Equal for templates that make equal requests. */
  readonly identity: string;
  readonly #variant: string;
  readonly #json: string;
  readonly #marked = new Map<string, RequestTemplate>();

  constructor(
    readonly source: RequestSource,
    readonly kind: RequestKind,
    readonly details: RequestDetails,
    readonly priority: number,
  ) {
    const known = Object.keys(source.handlers);
    for (const name of [details.handler, details.onError]) {
      if (name !== undefined && name !== NO_HANDLER && !known.includes(name))
        throw new UsageError(`there is no handler "${name}". ${suggest(name, known)}`);
    }
    if (kind === "download" && details.statuses)
      throw new UsageError('a download has no handler for "statuses": give it an "onError"');
    this.#variant = variantOf(kind, details);
    this.#json = JSON.stringify(details);
    this.identity = `${kind} ${priority} ${this.#json}`;
  }

  /** For links with no options, which most are. */
  static plain(source: RequestSource, handler: string): RequestTemplate {
    const template = source.plainTemplates.get(handler) ?? RequestTemplate.from(source, {}, handler);
    source.plainTemplates.set(handler, template);
    return template;
  }

  /** From the options that a user wrote. */
  static from(source: RequestSource, written: object, defaultHandler: string, sender?: Sender): RequestTemplate {
    if ("listing" in written) {
      const options = validate(listingOptions, written, `${written.listing}()`);
      const { listing, handler, data, priority, accept, refresh, modifiedSince, include, exclude } = options;
      const details = {
        ...{ handler: handler ?? defaultHandler, data: storedData(data), accept, ...refresh },
        ...engineChoiceOf(source, options),
        ...controlPart(options),
        filter: { modifiedSince, include, exclude },
      };
      return new RequestTemplate(source, listing, details, Math.round(priority ?? 0));
    }
    const options = validate(requestOptions, written, "request options");
    const { download, accept, refresh } = options;
    const handler = download ? "" : (options.handler ?? defaultHandler);
    const details = {
      handler,
      data: storedData(options.data),
      ...sentPart(options, sender),
      ...engineChoiceOf(source, options, Boolean(download)),
      ...controlPart(options),
      accept,
      ...refresh,
      download,
    };
    return new RequestTemplate(source, download ? "download" : "page", details, Math.round(options.priority ?? 0));
  }

  get keepsRoutes(): boolean {
    return this.kind === "page" && mayUseBrowser(this.details);
  }

  /** The same, for links on the page that `page` asked for. */
  foundOn(page: RequestDetails, referrerPolicy?: ReferrerPolicy): RequestTemplate {
    const after = afterOf(page, this.details);
    if (!after && !referrerPolicy) return this;
    const mark = JSON.stringify([after, referrerPolicy]);
    const priority = after?.session ? SESSION_PRIORITY : this.priority;
    const marked =
      this.#marked.get(mark) ??
      new RequestTemplate(this.source, this.kind, { ...this.details, after, referrerPolicy }, priority);
    this.#marked.set(mark, marked);
    return marked;
  }

  /** `url` is absolute, and has no fragment but a route that is kept. */
  at(url: URL, isInHtml = false): NewRequest {
    if (this.kind === "sitemap" && url.pathname === "/" && !url.search) return this.at(new URL("/robots.txt", url));
    const secrets = new Set<string>();
    const href = sealSecrets(url.href, secrets);
    if (secrets.size > 0 || url.username || url.password) return this.#withCredentials(new URL(href), secrets);

    const { name, canonicalize, limits } = this.source;
    const known = canonicalize ? new URL(canonicalize(href)) : isInHtml ? withoutLikelySession(url) : url;
    const response = toggleMark(responseKey(name, normaliseUrl(known), this.details), this.details);
    const { accept, after, refresh } = this.details;
    // Relative links are resolved against a page's name, so only its query may be renamed.
    const isRenamed = known.search !== url.search && known.origin + known.pathname === url.origin + url.pathname;
    const knownAs = isRenamed ? normaliseUrl(known) : undefined;
    const { kind, priority } = this;
    const request = {
      key: requestKey(response, this.#variant, after !== undefined),
      responseKey: response,
      kind,
      url: href,
      priority,
      details: knownAs === undefined ? this.#json : JSON.stringify({ ...this.details, knownAs }),
      ...(accept && { accept }),
      ...(refresh && { isRefreshable: true as const }),
    };
    if (href.length <= limits.maxUrlLength) return request;
    const reason = `its ${href.length} characters are past limits.maxUrlLength of ${limits.maxUrlLength}`;
    return { ...request, url: href.slice(0, limits.maxUrlLength), ending: skipped("urlLength", reason) };
  }

  /** A user name and password move to a header, since the URL shows in reports and records. */
  #withCredentials(url: URL, urlSecrets: Set<string>): NewRequest {
    const details = { ...this.details, secrets: [...new Set([...(this.details.secrets ?? []), ...urlSecrets])] };
    if (url.username || url.password) {
      details.headers = {
        authorization: `Basic ${querystring.unescape(url.username)}:${querystring.unescape(url.password)}`,
        ...details.headers,
      };
      url.username = "";
      url.password = "";
    }
    return new RequestTemplate(this.source, this.kind, details, this.priority).at(url);
  }
}
