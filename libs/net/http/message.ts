import querystring from "node:querystring";
import { HTTP_TOKEN } from "../../util/text/http-token.ts";
import { ACCEPT_ENCODING } from "../content-coding.ts";
import { type EngineRequest, FetchFault } from "../engine.ts";
import { cookieBytes } from "./cookie-bytes.ts";

/** Where a socket is to go. */
export interface Endpoint {
  secure: boolean;
  /** An IPv6 address has no brackets here. */
  hostname: string;
  port: number;
  /** As in a URL: with the port, unless it is the usual one. */
  host: string;
}

/** A request that either version of HTTP can write as it is. */
export interface Message {
  method: string;
  /** The path and query; for a proxy that forwards, the whole URL. */
  path: string;
  /** With `host`. Each character of a value stands for one byte. */
  headers: Record<string, string>;
  body: Buffer | undefined;
}

const ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";

/** These describe one connection or one framing, so only the engine can get them right. */
const ENGINE_HEADERS = new Set([
  "connection",
  "content-length",
  "expect",
  "http2-settings",
  "keep-alive",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "transfer-encoding",
  "upgrade",
]);

const PLAIN_VALUE = /^[\t -~]*$/;
const CONTROL_CHARACTER = /[^\t -~\x80-\uffff]/;
const URL_PARTS = /^(https?:\/\/[^/?#\\]+)(?:([/?][^#]*)|#|$)/i;

export function composeMessage(request: EngineRequest): { target: Endpoint; message: Message } {
  // The path is cut from the text, because a URL object would resolve its dots and escape its quotes.
  const [, origin = "", written = "/"] = URL_PARTS.exec(request.url) ?? [];
  const url = URL.parse(origin);
  if (!url) throw new FetchFault("invalid", "The URL is not a valid http:// or https:// URL");
  const path = written.replace(/^\?/, "/?").replace(/[^!-~]+/g, (text) => encodeURI(text.toWellFormed()));

  const { method } = request;
  if (!HTTP_TOKEN.test(method) || method === "CONNECT") {
    throw new FetchFault("invalid", `${JSON.stringify(method)} is not a method that can be sent`);
  }

  const headers: Record<string, string> = { host: url.host, accept: ACCEPT, "accept-encoding": ACCEPT_ENCODING };
  const authorization = basicAuthorization(url);
  if (authorization) headers.authorization = authorization;
  for (const [name, value] of Object.entries(request.headers)) {
    if (!ENGINE_HEADERS.has(name)) headers[name] = headerBytes(name, value);
  }
  const body = request.body === undefined ? undefined : Buffer.from(request.body);
  return { target: endpointOf(url), message: { method, path, headers, body } };
}

export function endpointOf({ protocol, hostname, port, host }: URL): Endpoint {
  const secure = protocol === "https:";
  return {
    secure,
    hostname: hostname.startsWith("[") ? hostname.slice(1, -1) : hostname,
    port: Number(port || (secure ? 443 : 80)),
    host,
  };
}

export function basicAuthorization({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  return `Basic ${Buffer.from(querystring.unescape(`${username}:${password}`)).toString("base64")}`;
}

function headerBytes(name: string, value: string): string {
  if (!HTTP_TOKEN.test(name)) {
    // A whole header line may have been given as the name, secret and all.
    const start = JSON.stringify(name.replace(/(?<=[:\r\n]).+/s, "…"));
    throw new FetchFault("invalid", `${start} is not a valid name for a header`);
  }
  if (PLAIN_VALUE.test(value)) return value.trim();
  if (CONTROL_CHARACTER.test(value)) {
    throw new FetchFault("invalid", `The value of the header "${name}" has a line break or another control character`);
  }
  return (name === "cookie" ? cookieBytes(value.trim()) : Buffer.from(value.trim())).toString("latin1");
}
