import type { BodyLocation, PackedBody } from "../../backends/store/segment-writer.ts";
import type { RecordReference } from "../../backends/store/warc-record.ts";
import type { Coded } from "../../backends/store/warc-writer.ts";
import { isoTime } from "../db/clock.ts";
import { anyOf, givenKeys } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { db, literal, type Query, sql } from "../db/sql.ts";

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

const COLUMNS = sql`encode(sha256, 'hex') as sha256, size, segment, "offset", length`;

const CODED = sql<Coded | null>`case when coding is not null
  then json_build_object('coding', coding, 'sha256', encode(coded_sha256, 'hex')) end`;

const RECORD = sql<RecordReference | null>`case when record_id is not null
  then json_build_object('id', record_id, 'url', record_url, 'date', ${isoTime(sql<Date>`record_date`)}) end`;

function selectBodies(hashes: readonly string[]) {
  return db
    .selectFrom("bodies")
    .select(sql<string>`encode(sha256, 'hex')`.as("sha256"))
    .where("bodies.sha256", "=", anyHash(hashes).$castTo<Buffer>())
    .where("lost", "=", literal(false));
}

export async function knownBodies(session: Session, hashes: readonly string[]): Promise<Map<string, PackedBody>> {
  if (hashes.length === 0) return new Map();
  const rows = await session.rows(
    selectBodies(hashes).select(["size", "segment", "offset", "length", CODED.as("coded"), RECORD.as("record")]),
  );
  return new Map(rows.map((row) => [row.sha256, row]));
}

/** Those that still exist, held so that `prune` cannot take them before this transaction refers to them. */
export async function holdBodies(session: Session, hashes: readonly string[]): Promise<Set<string>> {
  if (hashes.length === 0) return new Set();
  return new Set((await session.rows(selectBodies(hashes).forKeyShare())).map(({ sha256 }) => sha256));
}

/** Notes which record holds each body, unless it has been stored anew meanwhile. */
export async function noteRecords(session: Session, bodies: readonly PackedBody[]): Promise<void> {
  const rows = bodies.flatMap(({ sha256, record }) => (record ? { sha256, ...record } : []));
  await session.rows(sql`
    update bodies set record_id = id, record_url = url, record_date = date
    from ${givenKeys(rows, "sha256 text, id uuid, url text, date timestamptz")}
    where bodies.sha256 = decode(given.sha256, 'hex') and record_id is null`);
}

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
