/** Reads the cookies that a person has exported from a browser. No message quotes the file, which is a credential. */
import { z } from "zod";
import { UsageError } from "../../util/errors.ts";
import type { BrowserCookie } from "./render.ts";

const HTTP_ONLY = "#HttpOnly_";
/** A time above this is in milliseconds: as seconds, it would be past the year 10000. */
const LATEST_SECONDS = 253_402_300_800;
/** Domain, subdomains, path, secure, expiry, name and value. Copying turns tabs into spaces. */
const NETSCAPE_LINE = /^(\S+)\s+(true|false)\s+(\S+)\s+(true|false)\s+(?:(-?\d+(?:\.\d+)?)\s+)?(\S+)(?:\s+(.*))?$/i;
const FORMATS = "a cookies.txt, a browser extension's JSON or a Playwright storage state";

export interface CookieExport {
  cookies: BrowserCookie[];
  storage: { origin: string; items: [name: string, value: string][] }[];
}

const flag = z.union([z.boolean(), z.stringbool()]).nullish();
const time = z.union([z.number(), z.string()]).nullish();

/** The fields as extensions, Playwright, Puppeteer and Selenium name them. */
const exportedCookie = z.object({
  name: z.string().trim(),
  value: z.union([z.string().trim(), z.number().transform(String)]),
  domain: z.string().trim().toLowerCase(),
  path: z.string().nullish(),
  hostOnly: flag,
  secure: flag,
  httpOnly: flag,
  sameSite: z.unknown().optional(),
  expirationDate: time,
  expires: time,
  expiry: time,
});

const storageState = z.object({
  cookies: z.array(exportedCookie),
  origins: z
    .array(z.object({ origin: z.url(), localStorage: z.array(z.object({ name: z.string(), value: z.string() })) }))
    .default([]),
});

/** Which hosts' cookies are read. A fault in any other's does not matter. */
type HostFilter = (url: URL) => boolean;

function secondsOf(written: number | string | null | undefined, place: string): number {
  const isDate = typeof written === "string" && /^\d{4}-\d\d-|GMT$/.test(written);
  const seconds = isDate ? Date.parse(written) / 1000 : Number(written ?? 0);
  if (Number.isNaN(seconds)) throw new UsageError(`the expiry of ${place} is not a number of seconds`);
  if (seconds <= 0) return -1;
  return Math.min(seconds > LATEST_SECONDS ? seconds / 1000 : seconds, LATEST_SECONDS - 1);
}

function cookieOf(written: z.output<typeof exportedCookie>, place: string, isWanted: HostFilter): BrowserCookie | [] {
  const { name, value, domain, hostOnly, sameSite } = written;
  const url = URL.parse(`http://${domain.replace(/^\./, "")}`);
  if (!url || !isWanted(url)) return [];
  if (/[\p{Cc};]/u.test(name + value)) throw new UsageError(`${place} has a semicolon or a control character`);
  return {
    ...{ name, value, secure: written.secure ?? false, httpOnly: written.httpOnly ?? false },
    domain: (hostOnly ?? !domain.startsWith(".")) ? url.hostname : `.${url.hostname}`,
    path: written.path || "/",
    expires: secondsOf(written.expirationDate ?? written.expires ?? written.expiry, place),
    sameSite: (["Strict", "Lax", "None"] as const).find(
      (mode) => mode.toLowerCase() === String(sameSite).trim().toLowerCase().replace("no_restriction", "none"),
    ),
  };
}

function fromJson(text: string, isWanted: HostFilter): CookieExport {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw new UsageError("it is not valid JSON");
  }
  const state = storageState.safeParse(Array.isArray(json) ? { cookies: json } : json);
  if (!state.success)
    throw new UsageError(`${z.core.toDotPath(state.error.issues[0]?.path ?? [])} is not as in ${FORMATS}`);
  return {
    cookies: state.data.cookies.flatMap((cookie, index) => cookieOf(cookie, `cookie ${index + 1}`, isWanted)),
    storage: state.data.origins
      .filter(({ origin, localStorage }) => localStorage.length > 0 && isWanted(new URL(origin)))
      .map(({ origin, localStorage }) => ({
        origin: new URL(origin).origin,
        items: localStorage.map(({ name, value }) => [name, value]),
      })),
  };
}

/** A spreadsheet may quote every field. Otherwise quotes are part of a cookie's value. */
function unquoted(line: string): string {
  if (!line.startsWith('"')) return line;
  const fields = line.split("\t").map((field) => field.replace(/^"(.*)"$/, "$1").replaceAll('""', '"'));
  return fields.join("\t").trim();
}

/** With tabs, a field may be empty or hold a space. */
function fieldsOf(line: string): (string | undefined)[] | undefined {
  const fields = line.split("\t").map((field) => field.trim());
  const isFlag = (field = ""): boolean => /^(true|false)$/i.test(field);
  const isWhole = fields.length >= 6 && fields.length <= 7 && isFlag(fields[1]) && isFlag(fields[3]);
  return isWhole ? fields : NETSCAPE_LINE.exec(line)?.slice(1);
}

function fromNetscape(text: string, isWanted: HostFilter): CookieExport {
  const cookies = text.split(/\r\n|\r|\n/).flatMap((untrimmed, index) => {
    const written = unquoted(untrimmed.trim());
    const httpOnly = written.startsWith(HTTP_ONLY);
    if (written === "" || (written.startsWith("#") && !httpOnly)) return [];
    const fields = fieldsOf(httpOnly ? written.slice(HTTP_ONLY.length) : written);
    if (!fields) throw new UsageError(`line ${index + 1} is no cookie. Expected ${FORMATS}`);
    const [domain = "", subdomains = "", path, secure = "", expires, name = "", value = ""] = fields;
    const hostOnly = !/^true$/i.test(subdomains) && !domain.startsWith(".");
    const cookie = { name, value, domain, path, expires, hostOnly, httpOnly, secure: /^true$/i.test(secure) };
    return cookieOf(cookie, `line ${index + 1}`, isWanted);
  });
  return { cookies, storage: [] };
}

export function parseCookieExport(text: string, isWanted: HostFilter): CookieExport {
  return /^\s*[[{]/.test(text) ? fromJson(text, isWanted) : fromNetscape(text, isWanted);
}
