import type { BodyLocation, KnownBodies } from "../../backends/store/segment-writer.ts";
import type { Coded } from "../../backends/store/warc-writer.ts";
import { anyOf } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { db, type Query, sql } from "../db/sql.ts";

export interface StoredBody extends BodyLocation {
  sha256: string;
  size: number;
}

function anyHash(hashes: readonly string[]): Query {
  return anyOf(
    hashes.map((hash) => `\\x${hash}`),
    "bytea",
  );
}

/** A row of `bodies` as a `Coded`, or null. */
export const CODED = sql<Coded | null>`case when coding is not null
  then json_build_object('coding', coding, 'sha256', encode(coded_sha256, 'hex')) end`;

async function selectBodies(session: Session, hashes: readonly string[], lock: Query): Promise<KnownBodies> {
  if (hashes.length === 0) return new Map();
  const rows = await session.rows(sql<{ sha256: string; coded: Coded | null }>`
    select encode(sha256, 'hex') as sha256, ${CODED} as coded from bodies
    where sha256 = ${anyHash(hashes)} and not lost ${lock}`);
  return new Map(rows.map((row) => [row.sha256, row]));
}

export function knownBodies(session: Session, hashes: readonly string[]): Promise<KnownBodies> {
  return selectBodies(session, hashes, sql``);
}

/** Those that still exist, held so that `prune` cannot take them before this transaction refers to them. */
export function holdBodies(session: Session, hashes: readonly string[]): Promise<KnownBodies> {
  return selectBodies(session, hashes, sql`for key share`);
}

const COLUMNS = sql`encode(sha256, 'hex') as sha256, size, segment, "offset", length`;

export async function findBody(session: Session, sha256: string): Promise<StoredBody | undefined> {
  return (
    await session.rows(sql<StoredBody>`select ${COLUMNS} from bodies where sha256 = decode(${sha256}, 'hex')`)
  )[0];
}

export function streamBodies(ledger: Ledger): AsyncIterable<StoredBody[]> {
  return ledger.stream(sql<StoredBody>`select ${COLUMNS} from bodies order by segment, "offset"`);
}

/** Bodies that the store cannot give back are fetched and stored anew, not revalidated. */
export async function markBodiesLost(session: Session, hashes: readonly string[]): Promise<void> {
  if (hashes.length === 0) return;
  await session.rows(sql`update bodies set lost = true where sha256 = ${anyHash(hashes)}`);
}

/** For bodies that the store has given back whole, as after a restore. */
export async function markBodiesFound(session: Session, hashes: readonly string[]): Promise<void> {
  if (hashes.length === 0) return;
  await session.rows(
    db.updateTable("bodies").set({ lost: false }).where("sha256", "=", anyHash(hashes).$castTo<Buffer>()),
  );
}

export async function countBodies(session: Session): Promise<number> {
  const [row] = await session.rows(db.selectFrom("bodies").select(({ fn }) => fn.countAll<number>().as("count")));
  return row?.count ?? 0;
}
