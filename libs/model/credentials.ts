import { bareHost } from "./scope.ts";
import { hasSecret } from "./secrets.ts";

const CREDENTIAL_NAME = /auth|cookie|token|secret|password|session|api-?key|signature/;

export function isCredential(name: string, value: string): boolean {
  return CREDENTIAL_NAME.test(name) || hasSecret(value);
}

/** Narrower than CREDENTIAL_NAME: the value of `x-auth-type` may well be a word of the page. */
const HOLDS_CREDENTIAL = /(authorization|api-?key|token|secret|password)$/;

/** The credentials that headers spell out, under names that markers can use, such as `header_x_api_key`. */
export function literalCredentials(headers: Record<string, string>): Record<string, string> {
  const literal = Object.entries(headers).filter(([name, value]) => HOLDS_CREDENTIAL.test(name) && !hasSecret(value));
  return Object.fromEntries(
    literal.map(([name, value]) => [
      `header_${name.replace(/\W/g, "_")}`,
      value.replace(/^(Basic|Bearer|Token) +/i, ""),
    ]),
  );
}

export function withoutCredentials(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).filter(([name, value]) => !isCredential(name, value)));
}

/** Narrower than for requests, since a response's tokens are often what a handler needs to ask for the next page. */
export function isCredentialInResponse(name: string): boolean {
  return /cookie|^(proxy-)?(authorization|authentication-info)$|api-?key/.test(name);
}

/** Whether credentials meant for `from` may go to `to`: the same host and port, give or take `www.` and an upgrade. */
export function isSameSite(from: URL, to: URL): boolean {
  const downgraded = from.protocol === "https:" && to.protocol === "http:";
  return bareHost(from) === bareHost(to) && from.port === to.port && !downgraded;
}
