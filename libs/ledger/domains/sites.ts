import { domainOf } from "../../model/domain.ts";
import { bareHost } from "../../model/scope.ts";
import { anyOf, given } from "../db/fragments.ts";
import type { Session, Transaction } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";
import { type Slots, template } from "../db/statement-template.ts";

/** How many requests have become ready to fetch, by domain. */
export type Queued = Map<string, number>;

export function addQueued(queued: Queued, more: Queued): void {
  for (const [domain, count] of more) queued.set(domain, (queued.get(domain) ?? 0) + count);
}

type Site = Readonly<{ origin: string; domain: string }>;

/** Gives a function from a URL to its origin and domain, which works each domain out once. Both are empty for what is no URL. */
export function locator(): (url: string) => Site {
  const sites = new Map<string, Site>();
  let last: { prefix: string; site: Site } | undefined;
  return (text) => {
    // Most of a page's links are to one site.
    if (last && text.startsWith(last.prefix)) return last.site;
    const url = URL.parse(text);
    if (!url) return { origin: "", domain: "" };
    const { origin } = url;
    const site = sites.get(origin) ?? { origin, domain: domainOf(url) };
    sites.set(origin, site);
    last = { prefix: `${origin}/`, site };
    return site;
  };
}

const registering = template(
  ({ run, sites }: Slots<{ run: number; sites: Site[] }>) => sql`
    with added as (
      insert into sites (run, origin, domain)
      select ${run}, origin, domain from ${given(sites, "origin text, domain text")} order by origin
      on conflict do nothing returning domain
    )
    insert into domains (name) select distinct domain from added order by domain on conflict do nothing`,
);

/** Claims find a request through its site, so whatever queues one calls this with its origin. */
export function registerSites(transaction: Transaction, run: number, origins: Iterable<[string, number]>): Queued {
  const queued: Queued = new Map();
  const totals = new Map<string, number>();
  for (const [origin, count] of origins) totals.set(origin, (totals.get(origin) ?? 0) + count);
  const sites = Array.from(totals, ([origin, count]) => {
    const domain = domainOf(new URL(origin));
    queued.set(domain, (queued.get(domain) ?? 0) + count);
    return { origin, domain };
  });
  if (sites.length === 0) return queued;
  transaction.send(registering({ run, sites }));
  return queued;
}

export async function markBrokenPages(session: Session, run: number, origin: string, has: boolean): Promise<void> {
  await session.rows(
    db.updateTable("sites").set({ hasBrokenPages: has }).where("run", "=", run).where("origin", "=", origin),
  );
}

export function addStartHosts(transaction: Transaction, run: number, origins: Iterable<string>, moved: boolean): void {
  const hosts = Array.from(new Set(origins), (origin) => ({ origin, host: bareHost(new URL(origin)) }));
  transaction.send(sql`
    insert into start_hosts (run, host, origin, moved)
    select ${run}, host, origin, ${moved} from ${given(hosts, "host text, origin text")} order by host, origin
    on conflict do nothing`);
}

export interface StartHost {
  host: string;
  origin: string;
  moved: boolean;
}

const startHosts = template(({ run, hosts }: Slots<{ run: number; hosts: readonly string[] }>) =>
  db
    .selectFrom("start_hosts")
    .select(["host", "origin", "moved"])
    .where("run", "=", run)
    .where("host", "=", anyOf(hosts, "text")),
);

export function startHostsAt(session: Session, run: number, hosts: readonly string[]): Promise<StartHost[]> {
  return session.rows(startHosts({ run, hosts }));
}
