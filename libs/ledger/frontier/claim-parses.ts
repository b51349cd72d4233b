import { randomUUID } from "node:crypto";
import type { Probe, RequestError, RequestKind, StoredResponse } from "../../model/request.ts";
import type { PageResult } from "../../model/results.ts";
import type { Stoppage } from "../../policy/parse/stoppages.ts";
import { inMs, RUN_IS_ACTIVE } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";
import { type Slots, template } from "../db/statement-template.ts";
import type { StoredBody } from "../responses/bodies.ts";
import type { Run } from "../runs/runs.ts";
import { type Claim, LEASE_MS } from "./leases.ts";

export interface ParseClaim extends Claim {
  /** The request's own key, or for a second look at a list, that of the first. */
  page: string;
  /** The same for every request that ends at this page with this handler and data. */
  pageKey: string;
  kind: RequestKind;
  url: string;
  /** A RequestDetails, as JSON. */
  details: string;
  isStart: boolean;
  probe: Probe | null;
  priority: number;
  suspect: boolean;
  strikes: number;
  /** What its `onError` is to get. */
  error: RequestError | null;
  /** Null for the run's discovery, and for an error that came with none. */
  response: StoredResponse | null;
  body: StoredBody | null;
}

export interface ParsedPage {
  claim: ParseClaim;
  result: PageResult;
  /** How it stopped its parser, if it has failed for that. */
  stoppage?: Stoppage;
}

/** A claim with its response and body side by side, which costs Postgres far less than JSON. */
type ClaimRow = Omit<ParseClaim, "error" | "response" | "body"> &
  Omit<StoredResponse, "url" | "fetchedAt"> &
  Omit<StoredBody, "sha256" | "size"> & {
    place: number;
    cause: string | null;
    reason: string;
    landedUrl: string | null;
    fetchedAt: Date;
    size: number | null;
  };

function toClaim(row: ClaimRow): ParseClaim {
  const { id, lease, page, pageKey, kind, url, details, isStart, probe, priority, suspect, strikes } = row;
  const { landedUrl, status, headers, engine, fetchedAt, sha256, attachments, size, segment, offset, length } = row;
  const response =
    landedUrl === null
      ? null
      : { url: landedUrl, status, headers, engine, fetchedAt: fetchedAt.toISOString(), sha256, attachments };
  const body = sha256 === null || size === null ? null : { sha256, size, segment, offset, length };
  const error = row.cause === null ? null : { cause: row.cause, reason: row.reason };
  return {
    id,
    lease,
    page,
    pageKey,
    kind,
    url,
    details,
    isStart,
    probe,
    priority,
    suspect,
    strikes,
    error,
    response,
    body,
  };
}

const claiming = template(
  ({
    run,
    limit,
    maxBytes,
    lease,
  }: Slots<{ run: number; limit: number; maxBytes: number; lease: string }>) => sql<ClaimRow>`
    with sized as (
      select id, known.*, stored.*, row_number() over queue as place, bool_or(alone) over queue as past_suspect, sum(size) over queue as bytes
      from (
        -- A limit that the planner cannot see lets it keep one plan for all batch sizes.
        select id, fetched_at, response_key, response_run, suspect or kind = 'discover' as alone from frontier
        where run = ${run} and state = 'fetched' and exists (select from runs where id = ${run} and ${RUN_IS_ACTIVE})
        order by fetched_at, id limit (select ${limit}::integer) for update skip locked
      ) as oldest cross join lateral (
        select key, url, details, is_start, probe, parent, priority from discovered_requests where id = oldest.id offset 0
      ) as known left join lateral (
        select url as landed_url, status, headers, engine, fetched_at, sha256, attachments, size, "offset", length,
          (select name from segments where id = bodies.segment) as segment
        from responses left join bodies using (sha256) where (responses.key, run) = (response_key, response_run) offset 0
      ) as stored on true
      window queue as (order by oldest.fetched_at, oldest.id rows unbounded preceding)
    )
    update frontier r set state = 'parsing', lease = ${lease}, due_at = ${inMs(LEASE_MS)}
    from sized where r.id = sized.id and r.id = any(array(select id from sized))
      and (place = 1 or not past_suspect and coalesce(bytes, 0) <= ${maxBytes})
    returning r.id, lease, coalesce(landed_key, key) as page_key, kind, url, details, is_start, probe, sized.priority, suspect, strikes, place,
      case probe when 'again' then (select key from discovered_requests where id = sized.parent) else key end as page,
      cause, reason, landed_url, status, headers, engine, sized.fetched_at, encode(sha256, 'hex') as sha256, attachments, size, segment, "offset", length`,
);

/**
 * Claims the run's oldest fetched pages, which lie together in the store, up to a count and a size. A suspect, or the
 * run's discovery, comes alone. The claim waits for the disk: one that died with PGlite would leave no suspect.
 */
export async function claimParses(session: Session, run: Run, limit: number, maxBytes: number): Promise<ParseClaim[]> {
  const rows = await session.rows(claiming({ run: run.id, limit, maxBytes, lease: randomUUID() }));
  return rows.sort((a, b) => a.place - b.place).map(toClaim);
}

/** Written before a suspect is parsed, since the process may not live to say that it tried. */
export async function addStrike(session: Session, { id, lease }: Claim): Promise<void> {
  await session.rows(
    db
      .updateTable("frontier")
      .set((row) => ({ strikes: row("strikes", "+", 1) }))
      .where("id", "=", id)
      .where("lease", "=", lease),
  );
}

/** The process has outlived a suspect's handler, so whatever killed it before was not this page. */
export async function clearStrikes(session: Session, { id, lease }: Claim): Promise<void> {
  await session.rows(db.updateTable("frontier").set({ strikes: 0 }).where("id", "=", id).where("lease", "=", lease));
}
