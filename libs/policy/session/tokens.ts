/** Finds the tokens in a login's response, and says where the bearer may go. */
import { isSameSite } from "../../model/credentials.ts";
import { domainOf } from "../../model/domain.ts";
import type { SessionSettings, TokenSettings, Tokens } from "../../model/session.ts";

const HOLDS_TOKEN = /(token|jwt|secret|session[-_]?(id|key)?|api[-_]?key|authorization)$/i;
/** In order of preference. */
const BEARER_FIELDS = [/^access[-_]?token$/i, /^(x-)?((auth|bearer|api)[-_]?)?token$|^jwt$|^authorization$/i];
const MIN_LENGTH = 8;
const MAX_TOKENS = 20;
const MAX_DEPTH = 6;
const FITS_A_HEADER = /^[\x20-\x7e]{1,16384}$/;

export interface LoginResponse {
  origin: string;
  headers: Record<string, string>;
  mayHaveCookie: boolean;
  text: string;
}

interface Field {
  path: string;
  name: string;
  value: string;
}

function fieldsIn(value: unknown, path: string[] = []): Field[] {
  if (typeof value === "string") return [{ path: path.join("."), name: path.at(-1) ?? "token", value }];
  if (typeof value !== "object" || value === null || path.length >= MAX_DEPTH) return [];
  return Object.entries(value).flatMap(([name, inner]) => fieldsIn(inner, [...path, name]));
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

function bearerAmong(fields: Field[], response: LoginResponse, from: TokenSettings["from"]): Field | undefined {
  if (typeof from === "string") return fields.find(({ path }) => path === from || path === from.toLowerCase());
  if (from) {
    const match = new RegExp(from.source, from.flags).exec(response.text);
    return match ? { path: "token", name: "token", value: match[1] ?? match[0] } : undefined;
  }
  return BEARER_FIELDS.flatMap((pattern) => fields.filter(({ name }) => pattern.test(name)))[0];
}

/** Beside a session cookie, a plain `token` is more likely against forgery, and a site may refuse it as a bearer. */
function isPlainlyBearer({ name, value }: Field, fields: Field[], { mayHaveCookie }: LoginResponse): boolean {
  const isSaid = fields.some((field) => /^bearer\b/i.test(field.value));
  return !mayHaveCookie || isSaid || /access|jwt|bearer/i.test(name) || /^eyJ[\w-]+\.[\w-]+\./.test(value);
}

/** Adds to `known` what a response holds. Gives `known` itself where that is nothing. */
export function withTokensOf(
  response: LoginResponse,
  { token }: Pick<SessionSettings, "token">,
  known: Tokens | null,
): Tokens | null {
  const all = [...fieldsIn(jsonIn(response.text)), ...fieldsIn(response.headers)];
  const fields = all.filter(({ value }) => FITS_A_HEADER.test(value));
  const found = token === false ? undefined : bearerAmong(fields, response, token?.from);
  const isBearer = found && FITS_A_HEADER.test(found.value) && (token || isPlainlyBearer(found, all, response));
  const others = fields.filter(({ name, value }) => HOLDS_TOKEN.test(name) && value.length >= MIN_LENGTH);
  const secret = [...others.slice(0, MAX_TOKENS), ...(isBearer ? [found] : [])];
  if (secret.length === 0) return known;

  const nameOf = ({ path }: Field): string => `login_${path.replace(/\W/g, "_") || "token"}`;
  const values = secret.map((field) => [nameOf(field), field.value.replace(/^Bearer +/i, "")]);
  return {
    values: { ...known?.values, ...Object.fromEntries(values) },
    bearer: isBearer ? { name: nameOf(found), issuer: response.origin } : known?.bearer,
  };
}

export interface StartSites {
  hasIssuer: boolean;
  hasUrl: boolean;
}

/** A token is for the site that gave it. Where that only logs in, it is for the start sites of the same domain. */
export function isTokenSite(url: URL, issuer: URL, { sites }: TokenSettings, starts: StartSites): boolean {
  if ([issuer, ...(sites ?? []).map((site) => new URL(site))].some((site) => isSameSite(site, url))) return true;
  const isDowngrade = issuer.protocol === "https:" && url.protocol === "http:";
  return !sites && !starts.hasIssuer && starts.hasUrl && !isDowngrade && domainOf(url) === domainOf(issuer);
}
