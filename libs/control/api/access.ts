import { timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { sha256 } from "../../util/digest.ts";
import { problem } from "./problems.ts";

export interface Tokens {
  full?: string | undefined;
  readOnly?: string | undefined;
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|\[?::1\]?)$/i.test(host);
}

/** Compares hashes, so that neither the content nor the length of a token shows in the time taken. */
function matches(given: string, token: string | undefined): boolean {
  return token !== undefined && timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(token)));
}

export function requireAccess({ full, readOnly }: Tokens): MiddlewareHandler {
  return async ({ req }, next) => {
    if (full === undefined && readOnly === undefined) {
      // With no token, only this keeps a web page in the user's browser from driving the coordinator.
      const { hostname, host } = new URL(req.url);
      const origin = req.header("origin");
      const isOwn = isLoopback(hostname) && (origin === undefined || URL.parse(origin)?.host === host);
      return isOwn
        ? next()
        : problem(403, "Without CREEL_API_TOKEN, the coordinator answers only its own origin on loopback");
    }
    const given = /^Bearer +(\S+)$/i.exec(req.header("authorization") ?? "")?.[1] ?? "";
    if (matches(given, full)) return next();
    if (!matches(given, readOnly)) {
      return problem(
        401,
        "The coordinator refused the token. Set CREEL_API_TOKEN to the one that it was started with",
        { "www-authenticate": "Bearer" },
      );
    }
    return req.method === "GET" || req.method === "HEAD" ? next() : problem(403, "This token can only read");
  };
}
