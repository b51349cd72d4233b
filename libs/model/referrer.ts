/** The `Referer` of a request, by the Referrer Policy standard, but never more than its default policy gives away. */
import { hasSecret } from "./secrets.ts";

/** Those that are stricter than the default, which sends the URL within its origin and only the origin elsewhere. */
export type ReferrerPolicy = "no-referrer" | "same-origin" | "origin";

const MAX_LENGTH = 4096;

/** With the older names that a meta tag may use. */
const POLICIES = new Map<string, ReferrerPolicy | "default">([
  ["no-referrer", "no-referrer"],
  ["never", "no-referrer"],
  ["same-origin", "same-origin"],
  ["origin", "origin"],
  ["strict-origin", "origin"],
  ...[
    ...["strict-origin-when-cross-origin", "origin-when-cross-origin", "origin-when-crossorigin"],
    ...["no-referrer-when-downgrade", "unsafe-url", "always", "default"],
  ].map((name) => [name, "default"] as const),
]);

/** The last known policy of a list, else `current`. Undefined is the default. */
export function referrerPolicyIn(list: string | undefined, current?: ReferrerPolicy): ReferrerPolicy | undefined {
  const named = list?.split(",").flatMap((name) => POLICIES.get(name.trim().toLowerCase()) ?? []);
  const last = named?.at(-1) ?? current;
  return last === "default" ? undefined : last;
}

export function refererFor(page: string, to: URL, policy?: ReferrerPolicy): string | undefined {
  const { origin, protocol, pathname, search } = new URL(page);
  const isSameOrigin = origin === to.origin;
  if (policy === "no-referrer" || (policy === "same-origin" && !isSameOrigin)) return undefined;
  if (protocol === "https:" && to.protocol === "http:") return undefined;
  const whole = origin + pathname + search;
  return isSameOrigin && policy !== "origin" && whole.length <= MAX_LENGTH && !hasSecret(whole) ? whole : `${origin}/`;
}
