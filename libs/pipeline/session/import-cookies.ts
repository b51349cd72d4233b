import { readFile, stat } from "node:fs/promises";
import { localStorageRow, type StoredCookie } from "../../ledger/frontier/cookies.ts";
import type { Opening } from "../../ledger/sessions/sessions.ts";
import { domainOf } from "../../model/domain.ts";
import { type CookieExport, parseCookieExport } from "../../net/browser/cookie-export.ts";
import { digest } from "../../util/digest.ts";
import { messageOf, UsageError } from "../../util/errors.ts";
import { decodeText } from "../../util/text/decode.ts";
import { storedCookieOf } from "../fetch/cookie-jar.ts";

const MAX_BYTES = 32 * 1024 * 1024;

async function readExport(file: string, domains: Set<string>): Promise<CookieExport> {
  try {
    if ((await stat(file)).size > MAX_BYTES) throw new UsageError("it is larger than 32 MiB");
    return parseCookieExport(decodeText(await readFile(file), "text/plain").text, (url) => domains.has(domainOf(url)));
  } catch (error) {
    throw new UsageError(`session.cookies: ${file} cannot be read: ${messageOf(error)}`);
  }
}

/** What a browser's export holds for `domains`. Where that has all expired, it is an error unless the run can log in. */
export async function importCookies(
  file: string,
  domains: Set<string>,
  canLogIn: boolean,
): Promise<Opening["imported"]> {
  const { cookies: own, storage } = await readExport(file, domains);
  const living = own.filter(({ expires }) => expires < 0 || expires * 1000 > Date.now());
  if (living.length + storage.length === 0) {
    if (canLogIn && own.length > 0) return undefined;
    const sites = [...domains].slice(0, 3).join(", ");
    const fault = own.length > 0 ? `its cookies for ${sites} have expired` : `it has no cookie for ${sites}`;
    throw new UsageError(`session.cookies: ${file}: ${fault}. Log in with your browser, and export them anew`);
  }
  const rows = new Map<string, Map<string, StoredCookie>>();
  const add = (place: string, row: StoredCookie) => rows.set(place, (rows.get(place) ?? new Map()).set(row.key, row));
  for (const cookie of living)
    add(domainOf(new URL(`http://${cookie.domain.replace(/^\./, "")}`)), storedCookieOf(cookie));
  for (const { origin, items } of storage) add(origin, localStorageRow(origin, JSON.stringify(items.sort())));
  return {
    digest: digest(JSON.stringify([own, storage])),
    cookies: new Map(Array.from(rows, ([place, byKey]) => [place, [...byKey.values()]])),
  };
}
