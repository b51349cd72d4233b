import type { BodyLocation } from "../../backends/store/segment-writer.ts";
import { anyOf } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { type Query, sql } from "../db/sql.ts";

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

function selectHashes(session: Session, hashes: readonly string[], lock: Query): Promise<Set<string>> {
  if (hashes.length === 0) return Promise.resolve(new Set());
  const query = sql<{ sha256: string }>`
    select encode(sha256, 'hex') as sha256 from bodies
    where sha256 = ${anyHash(hashes)} and not lost ${lock}`;
  return session.rows(query).then((rows) => new Set(rows.map(({ sha256 }) => sha256)));
}

export function knownBodies(session: Session, hashes: readonly string[]): Promise<Set<string>> {
  return selectHashes(session, hashes, sql``);
}

/** Those that still exist, held so that `prune` cannot take them before this transaction refers to them. */
export function holdBodies(session: Session, hashes: readonly string[]): Promise<Set<string>> {
  return selectHashes(session, hashes, sql`for key share`);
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
