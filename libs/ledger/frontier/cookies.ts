import { digest } from "../../util/digest.ts";
import { given } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";

export interface StoredCookie {
  /** A digest of its domain, path and name. */
  key: string;
  /** Serialised by the jar; null deletes it. */
  cookie: string | null;
}

export async function readCookies(session: Session, run: number, domain: string): Promise<string[]> {
  const rows = await session.rows(
    db.selectFrom("cookies").select("cookie").where("run", "=", run).where("domain", "=", domain),
  );
  return rows.map(({ cookie }) => cookie);
}

export async function writeCookies(
  session: Session,
  run: number,
  domain: string,
  cookies: StoredCookie[],
): Promise<void> {
  await session.rows(sql`
    with changed as (select * from ${given(cookies, "key uuid, cookie text")}), dropped as (
      delete from cookies where run = ${run} and domain = ${domain} and key in (select key from changed where cookie is null)
    )
    insert into cookies (run, domain, key, cookie)
    select ${run}, ${domain}, key, cookie from changed where cookie is not null order by key
    on conflict (run, domain, key) do update set cookie = excluded.cookie`);
}

/** A browser's local storage lasts as long as a run's cookies, so it is kept as one more, under its origin. */
export async function readLocalStorage(session: Session, run: number, origin: string): Promise<string | undefined> {
  return (await readCookies(session, run, origin))[0];
}

export function localStorageRow(origin: string, json: string): StoredCookie {
  return { key: digest(origin), cookie: json };
}

export function writeLocalStorage(session: Session, run: number, origin: string, json: string): Promise<void> {
  return writeCookies(session, run, origin, [localStorageRow(origin, json)]);
}
