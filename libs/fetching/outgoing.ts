import type { BodyPlan, EngineRequest, ResponseHead } from "../engines/engine.ts";
import { ROBOTS_MAX_BYTES } from "../politeness/robots.ts";
import { isCredential, isCredentialInResponse, withoutCredentials } from "../request/credentials.ts";
import { isAccepted, mediaTypeOf } from "../request/media-type.ts";
import { isListing } from "../request/request.ts";
import { type Environment, LENT_SECRETS, Secrets, secretsIn } from "../request/secrets.ts";
import { mapValues } from "../values/map-values.ts";
import type { Attempt } from "./attempt.ts";
import { isRedirect, SETS_COOKIE } from "./redirects.ts";

const MAX_ERROR_PAGE_BYTES = 1024 * 1024;

function bodyEncoder(contentType = ""): (value: string) => string {
  if (contentType.includes("urlencoded")) return encodeURIComponent;
  return contentType.includes("json") ? (value) => JSON.stringify(value).slice(1, -1) : String;
}

/** Base64 has no colon, so "Basic user:password" is still to be encoded. That lets the password be a secret. */
function encodeBasic(authorization: string): string {
  return authorization.replace(
    /^Basic (.*:.*)$/is,
    (_, pair: string) => `Basic ${Buffer.from(pair).toString("base64")}`,
  );
}

/** An attempt as it goes over the wire: the only place where secrets have their values. */
export class Outgoing {
  readonly #own: Secrets;
  readonly #shared: Secrets;

  /** Throws a UsageError where a secret is not set. */
  constructor(
    private readonly attempt: Attempt,
    private readonly environment: Environment,
  ) {
    this.#own = new Secrets(attempt.exchange.secrets ?? [], environment);
    this.#shared = new Secrets(attempt.run.settings.secrets, environment);
  }

  /** The stored response that a 304 would stand for, where this request asks for one. */
  get revalidated(): Attempt["claim"]["stored"] {
    const { claim, exchange } = this.attempt;
    const asksItself = Object.keys(exchange.headers ?? {}).some((name) => name.startsWith("if-"));
    // A document that has not changed may still be filled with other data.
    if (claim.stored?.engine === "browser") return null;
    return claim.stored?.status === 200 && claim.stored.sha256 && !exchange.method && !asksItself ? claim.stored : null;
  }

  async request(
    cookies: string,
  ): Promise<Pick<EngineRequest, "url" | "method" | "headers" | "body" | "proxies" | "timeoutMs">> {
    const { exchange, run, claim } = this.attempt;
    const { userAgent, proxies, limits } = run.settings;
    const headers: Record<string, string> = {
      "user-agent": userAgent,
      ...mapValues(await this.#sourceHeaders(), (value) => this.#shared.reveal(value)),
      ...mapValues(exchange.headers ?? {}, (value) => this.#own.reveal(value)),
    };
    if (headers.authorization) headers.authorization = encodeBasic(headers.authorization);
    if (cookies) headers.cookie = headers.cookie ? `${headers.cookie}; ${cookies}` : cookies;
    const { etag, "last-modified": lastModified } = this.revalidated?.headers ?? {};
    if (etag && /^[\x20-\x7e]+$/.test(etag)) headers["if-none-match"] = etag;
    if (lastModified && /^[\x20-\x7e]+$/.test(lastModified)) headers["if-modified-since"] = lastModified;
    return {
      url: this.#own.revealUrl(exchange.url),
      method: exchange.method ?? "GET",
      headers,
      body: exchange.body && this.#own.reveal(exchange.body, bodyEncoder(headers["content-type"])),
      proxies: proxies.map((proxy) => this.#shared.revealUrl(proxy)),
      timeoutMs: 1000 * (claim.kind === "download" ? limits.downloadSeconds : limits.timeoutSeconds),
    };
  }

  planBody(head: ResponseHead): BodyPlan {
    const { attempt } = this;
    const { kind } = attempt.claim;
    const { limits } = attempt.run.settings;
    if (isRedirect(head) || head.status === 304) return { keep: "nothing" };
    if (head.status >= 300) return { keep: "start", maxBytes: Math.min(MAX_ERROR_PAGE_BYTES, limits.maxBytes) };
    if (kind === "robots") return { keep: "start", maxBytes: ROBOTS_MAX_BYTES + 1 };
    if (kind === "download") return { keep: "file", maxBytes: limits.maxDownloadBytes };
    if (!attempt.accepts(head.headers)) return { keep: "nothing" };
    return { keep: "whole", maxBytes: isListing(kind) ? limits.maxSitemapBytes : limits.maxBytes };
  }

  /** A response as it may be stored: without credentials, and with markers where it echoes a secret. */
  storable<Body>(head: ResponseHead, body: Body): { headers: Record<string, string>; body: Body | Buffer } {
    const headers = { ...head.headers };
    for (const name in headers) if (isCredentialInResponse(name) || name === LENT_SECRETS) delete headers[name];
    if (isRedirect(head) && head.setCookies.length > 0) headers[SETS_COOKIE] = "true";
    if (this.#own.isEmpty && this.#shared.isEmpty) return { headers, body };

    const { exchange } = this.attempt;
    const inUrl = secretsIn(exchange.url).filter((name) => exchange.secrets?.includes(name));
    // As Latin-1, bytes of any encoding come through unchanged.
    const text = Buffer.isBuffer(body) && isAccepted(mediaTypeOf(headers)) ? body.toString("latin1") : "";
    const concealed = { text: this.conceal(text), headers: mapValues(headers, (value) => this.conceal(value)) };
    if (concealed.headers.location && isRedirect(head))
      concealed.headers.location = new Secrets(inUrl, this.environment).conceal(concealed.headers.location, 1);
    // A response that spells a marker itself is asking for the secret.
    const asked = secretsIn(text + Object.values(headers));
    const echoed = secretsIn(concealed.text + Object.values(concealed.headers));
    const lent = [...new Set([...inUrl, ...echoed])].filter((name) => !asked.includes(name));
    return {
      headers: {
        ...concealed.headers,
        ...(lent.length > 0 && head.status !== 304 && { [LENT_SECRETS]: lent.join(" ") }),
      },
      body: concealed.text === text ? body : Buffer.from(concealed.text, "latin1"),
    };
  }

  conceal(text: string): string {
    return this.#own.conceal(this.#shared.conceal(text));
  }

  async #sourceHeaders(): Promise<Record<string, string>> {
    const { run, hop, url } = this.attempt;
    const { headers } = run.settings;
    if (!Object.entries(headers).some(([name, value]) => isCredential(name, value))) return headers;
    return !hop?.foreign && (await run.isStartSite(url)) ? headers : withoutCredentials(headers);
  }
}
