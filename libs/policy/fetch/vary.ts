/** A stored response stands for a request only if the headers that chose it would be sent again (RFC 9111, 4.1). */
import type { SelectedBy } from "../../model/fetch-steps.ts";
import { type Environment, secretsIn } from "../../model/secrets.ts";
import { digest } from "../../util/digest.ts";
import type { AttemptFacts, Candidate } from "./attempt.ts";

/** Sites choose by these without saying so in `Vary`. */
const NEGOTIATING = ["accept", "accept-language"];

/** What goes with a request and is no part of its identity. */
export interface Circumstances {
  cookies: string;
  environment: Environment;
}

/** Bodies are stored decoded, so their encoding makes no variant. */
export function variedNames({ vary = "" }: Record<string, string>): string[] {
  return vary
    .toLowerCase()
    .split(/[\s,]+/)
    .filter((name) => name !== "" && name !== "accept-encoding");
}

export function selectedBy(
  { run, exchange }: AttemptFacts,
  responseHeaders: Record<string, string>,
  { cookies, environment }: Circumstances,
): SelectedBy {
  const { headers, userAgent, fetchesWithCode } = run.settings;
  const sent = new Map(Object.entries({ "user-agent": userAgent, ...headers, ...exchange.headers }));
  if (cookies) sent.set("cookie", `${sent.get("cookie") ?? ""}; ${cookies}`);
  const varied = variedNames(responseHeaders);
  const names = new Set([...NEGOTIATING, ...varied, ...(varied.includes("*") ? sent.keys() : [])]);
  return Object.fromEntries(
    [...names].flatMap((name) => {
      const value = sent.get(name) ?? "";
      // Middleware may set any header, so there only the same code is known to send the same.
      const code = fetchesWithCode && varied.includes(name) ? run.parserVersion : "";
      const secrets = secretsIn(value).map((secret) => environment[secret] ?? "");
      return value || code ? [[name, digest(code, ...secrets, value).slice(0, 12)]] : [];
    }),
  );
}

export function isSameVariant(stored: Candidate, wanted: SelectedBy): boolean {
  const varied = variedNames(stored.headers);
  if (stored.selectedBy === null) return varied.length === 0;
  if (varied.includes("*") && !stored.own) return false;
  // A run that takes over from another carries on its session, whose cookies change as it goes.
  const names = Object.keys({ ...stored.selectedBy, ...wanted }).filter((name) => !stored.own || name !== "cookie");
  return names.every((name) => stored.selectedBy?.[name] === wanted[name]);
}

/** Whether a response of this very run is no longer what the site would give, as after a switch of currency. */
export function isOutdatedInRun(stored: Candidate, wanted: SelectedBy): boolean {
  const isForOneRequest = variedNames(stored.headers).some((name) => name === "*" || name === "referer");
  return isForOneRequest || stored.selectedBy?.cookie !== wanted.cookie;
}
