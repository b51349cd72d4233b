import { noteSentSecrets } from "../../ledger/frontier/sent-secrets.ts";
import {
  isCredential,
  isCredentialInResponse,
  literalCredentials,
  withoutCredentials,
} from "../../model/credentials.ts";
import { isAccepted, SNIFFED_TYPE, sniffType } from "../../model/media-type.ts";
import { isListing } from "../../model/request.ts";
import {
  type Environment,
  fieldsWithSecrets,
  LENT_SECRETS,
  Secrets,
  secretsIn,
  secretsSpeltIn,
} from "../../model/secrets.ts";
import { isLoginStep } from "../../model/session.ts";
import type { BodyPlan, EngineRequest, ResponseHead, SpooledBody } from "../../net/engine.ts";
import { ROBOTS_MAX_BYTES } from "../../net/robots/robots.ts";
import { accepts, needsSniffing, takesStatus, timeLimitOf } from "../../policy/fetch/attempt.ts";
import { isRedirect, refererOf, SETS_COOKIE } from "../../policy/fetch/redirects.ts";
import { mapValues } from "../../util/map-values.ts";
import { encodeText, formEncode } from "../../util/text/encode.ts";
import type { Backends } from "../backends.ts";
import type { Attempt } from "./attempt.ts";
import { concealBody, concealFile } from "./conceal-body.ts";
import { proxiesOf } from "./proxies.ts";
import { tokenHeader } from "./token-header.ts";

const MAX_ERROR_PAGE_BYTES = 1024 * 1024;

function fieldEncoder(charset: string | undefined): (value: string) => string {
  return charset ? (value) => formEncode(value, charset) : encodeURIComponent;
}

function bodyEncoder(contentType = "", charset?: string): (value: string) => string {
  if (contentType.includes("urlencoded")) return fieldEncoder(charset);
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
  /** All that a response may echo. */
  readonly #known: Secrets;
  /** The secrets that a link can be given back, by name. */
  readonly #values: Environment;
  #sniffedType: string | undefined;

  /** Throws a UsageError where a secret is not set. */
  static async of({ ledger, environmentOf }: Backends, attempt: Attempt): Promise<Outgoing> {
    const { exchange, details, run } = attempt;
    const { name, usesSecrets } = run.settings;
    const sending = [...(exchange.secrets ?? []), ...(details.rendering?.secrets ?? [])];
    // The page after a login may be fetched by another process, so the ledger is told before the password is sent.
    const sent = usesSecrets ? await noteSentSecrets(ledger, name, sending) : [];
    return new Outgoing(attempt, environmentOf(name), sent);
  }

  private constructor(
    private readonly attempt: Attempt,
    private readonly environment: Environment,
    sent: string[],
  ) {
    const { exchange, details, run } = attempt;
    const tokens = attempt.claim.site.session?.tokens?.values ?? {};
    const names = [exchange.secrets, run.settings.secrets, details.secrets, details.rendering?.secrets, sent];
    this.#values = {
      ...Object.fromEntries(names.flatMap((some = []) => some.map((name) => [name, environment[name]]))),
      ...literalCredentials(run.settings.headers),
      ...tokens,
    };
    // A login's handler sees the markers of tokens, and may pass them on to its next step.
    const passedOn = isLoginStep(details) && !attempt.hop?.foreign ? Object.keys(tokens) : [];
    this.#own = new Secrets([...(exchange.secrets ?? []), ...passedOn], this.#values);
    this.#shared = new Secrets(run.settings.secrets, this.#values);
    // Any other token in a request's own header was most likely read from a page, and may be needed from the next.
    const { authorization = "" } = { ...run.settings.headers, ...exchange.headers };
    const basic = /^Basic (.+)/is.exec(encodeBasic(this.#own.reveal(this.#shared.reveal(authorization))))?.[1];
    const ofProxy = Object.fromEntries(details.proxy?.secrets?.map((name) => [name, environment[name]]) ?? []);
    const known = { ...this.#values, ...ofProxy, basic_credential: basic };
    const knownNames = Object.entries(known).flatMap(([name, value]) => (value ? [name] : []));
    const fields = knownNames.length > 0 ? fieldsWithSecrets(`${exchange.url} ${exchange.body ?? ""}`) : [];
    this.#known = new Secrets(knownNames, known, { fields });
  }

  /** For the secrets that the response itself brings. */
  learn(values: Record<string, string>): void {
    for (const [name, value] of Object.entries(values)) this.#known.add(name, value);
  }

  /** Whether there is anything that a response could give away by echoing it. */
  get hasSecrets(): boolean {
    return !this.#known.isEmpty;
  }

  /** The stored response that a 304 would stand for, where this request asks for one. */
  get revalidated(): Attempt["claim"]["stored"] {
    const { claim, exchange } = this.attempt;
    const asksItself = Object.keys(exchange.headers ?? {}).some((name) => name.startsWith("if-"));
    // A document that has not changed may still be filled with other data.
    if (claim.stored?.engine === "browser") return null;
    if (claim.stored && !accepts(this.attempt, claim.stored.headers)) return null;
    return claim.stored?.status === 200 && claim.stored.sha256 && !exchange.method && !asksItself ? claim.stored : null;
  }

  async request(cookies: string): Promise<Omit<EngineRequest, "trusted" | "signal" | "onSend" | "onHead">> {
    const { exchange, run, details } = this.attempt;
    const { userAgent } = run.settings;
    const headers: Record<string, string> = {
      "user-agent": userAgent,
      ...mapValues(await this.#sourceHeaders(), (value) => this.#shared.reveal(value)),
      ...(this.attempt.claim.site.session && (await tokenHeader(this.attempt))),
      ...mapValues(exchange.headers ?? {}, (value) => this.#own.reveal(value)),
    };
    const referer = headers.referer ?? refererOf(this.attempt);
    if (referer) headers.referer = referer;
    else if ("referer" in headers) delete headers.referer;
    if (headers.authorization) headers.authorization = encodeBasic(headers.authorization);
    if (cookies) headers.cookie = headers.cookie ? `${headers.cookie}; ${cookies}` : cookies;
    const { etag, "last-modified": lastModified } = this.revalidated?.headers ?? {};
    if (etag && /^[\x20-\x7e]+$/.test(etag)) headers["if-none-match"] = etag;
    if (lastModified && /^[\x20-\x7e]+$/.test(lastModified)) headers["if-modified-since"] = lastModified;
    const { charset, timeoutSeconds } = details;
    const body = exchange.body && this.#own.reveal(exchange.body, bodyEncoder(headers["content-type"], charset));
    return {
      url: this.#own.revealUrl(exchange.url, fieldEncoder(charset)),
      method: exchange.method ?? "GET",
      headers,
      body: body && charset ? encodeText(body, charset) : body,
      proxies: proxiesOf(this.attempt, this.environment),
      onProxyCredential: (base64) => this.#known.add("proxy_credential", base64),
      timeoutMs: 1000 * timeLimitOf(this.attempt).seconds,
      // A request is given its own time because its server thinks long before it answers.
      silenceMs: timeoutSeconds && 1000 * timeoutSeconds,
    };
  }

  planBody(head: ResponseHead): BodyPlan {
    const { attempt } = this;
    const { kind } = attempt.claim;
    const { limits } = attempt.run.settings;
    if (isRedirect(head) || head.status === 304) return { keep: "nothing" };
    if (takesStatus(attempt, head.status)) return { keep: "whole", maxBytes: limits.maxBytes };
    if (head.status >= 300) return { keep: "start", maxBytes: Math.min(MAX_ERROR_PAGE_BYTES, limits.maxBytes) };
    if (kind === "robots") return { keep: "start", maxBytes: ROBOTS_MAX_BYTES + 1 };
    if (kind === "download") return { keep: "file", maxBytes: limits.maxDownloadBytes };
    const maxBytes = isListing(kind) ? limits.maxSitemapBytes : limits.maxBytes;
    if (accepts(attempt, head.headers)) return { keep: "whole", maxBytes };
    if (!needsSniffing(attempt, head.headers)) return { keep: "nothing" };
    const isWanted = (start: Buffer): boolean => {
      this.#sniffedType = sniffType(start);
      return isAccepted(this.#sniffedType, attempt.details.accept);
    };
    return { keep: "whole", maxBytes, isWanted };
  }

  /** A response as it may be stored: without credentials, and with markers where it echoes a secret. */
  storable<Body>(head: ResponseHead, body: Body): { headers: Record<string, string>; body: Body | Buffer } {
    const headers = { ...head.headers };
    for (const name in headers) if (isCredentialInResponse(name) || name === LENT_SECRETS) delete headers[name];
    if (isRedirect(head) && head.setCookies.length > 0) headers[SETS_COOKIE] = "true";
    if (this.#sniffedType) headers[SNIFFED_TYPE] = this.#sniffedType;
    if (this.#known.isEmpty) return { headers, body };

    const { exchange } = this.attempt;
    const inUrl = secretsIn(exchange.url).filter((name) => exchange.secrets?.includes(name));
    const bytes = Buffer.isBuffer(body) ? body : Buffer.alloc(0);
    const { body: concealed, contentType } = concealBody(this.#known, headers, bytes);
    const stored = mapValues(headers, (value) => this.conceal(value));
    if (contentType) stored["content-type"] = contentType;
    if (stored.location && isRedirect(head))
      stored.location = new Secrets(inUrl, this.#values, { minLength: 1 }).conceal(stored.location);
    const echoed = secretsIn((concealed === bytes ? "" : concealed.toString("latin1")) + Object.values(stored));
    const held = [...new Set([...inUrl, ...echoed])].filter((name) => this.#values[name]);
    // A response that spells a marker itself is asking for the secret.
    const asked = held.length > 0 ? secretsSpeltIn(bytes.toString("latin1") + Object.values(headers)) : [];
    const lent = held.filter((name) => !asked.includes(name));
    if (lent.length > 0 && head.status !== 304) stored[LENT_SECRETS] = lent.join(" ");
    return { headers: stored, body: concealed === bytes ? body : concealed };
  }

  /** A download as it may be stored. One that has to match a checksum is a published file, and stays as it is. */
  async storableFile(head: ResponseHead, file: SpooledBody): Promise<SpooledBody> {
    return this.#known.isEmpty || this.attempt.details.download?.checksum
      ? file
      : concealFile(this.#known, head.headers, file);
  }

  conceal(text: string): string {
    return this.#known.conceal(text);
  }

  /** For an address that a page made, where a short secret may be the value of any field. */
  concealUrl(url: string): string {
    return this.#known.concealFields(url);
  }

  async #sourceHeaders(): Promise<Record<string, string>> {
    const { run, hop, url } = this.attempt;
    const { headers } = run.settings;
    if (!Object.entries(headers).some(([name, value]) => isCredential(name, value))) return headers;
    return !hop?.foreign && (await run.isStartSite(url)) ? headers : withoutCredentials(headers);
  }
}
