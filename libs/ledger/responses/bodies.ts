import type { Expression } from "kysely";
import type { BodyLocation, PackedBody } from "../../backends/store/segment-writer.ts";
import type { RecordReference } from "../../backends/store/warc-record.ts";
import type { Coded } from "../../backends/store/warc-writer.ts";
import { isoTime } from "../db/clock.ts";
import { inHex } from "../db/expressions.ts";
import { anyOf } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { sentRows } from "../db/sent-rows.ts";
import { db, type Query, sql } from "../db/sql.ts";
import { derive, type Fillable, type Slots, template } from "../db/statement-template.ts";
import { bytea, text, timestamptz, uuid } from "../schema/columns.ts";

export interface StoredBody extends BodyLocation {
  sha256: string;
  size: number;
}

/** What the store calls the segment with this id. */
export function segmentName(id: Expression<number | null>) {
  return db
    .selectFrom("segments")
    .select("name")
    .where("segments.id", "=", id as Expression<number>)
    .$asScalar()
    .$notNull();
}

export function segmentId(name: Expression<string>) {
  return db.selectFrom("segments").select("id").where("name", "=", name).$asScalar();
}

function anyHash(hashes: Fillable<readonly string[]>): Query<Buffer> {
  const bytes = derive(hashes, (all) => all.map((hash) => `\\x${hash}`));
  return anyOf(bytes, "bytea").$castTo();
}

const BODIES = db.selectFrom("bodies").select(({ ref }) => inHex(ref("sha256")).as("sha256"));
const LOCATED = BODIES.select(({ ref }) => ["size", segmentName(ref("segment")).as("segment"), "offset", "length"]);

const CODED = sql<Coded | null>`case when coding is not null
  then json_build_object('coding', coding, 'sha256', encode(coded_sha256, 'hex')) end`;

const RECORD = sql<RecordReference | null>`case when record_id is not null
  then json_build_object('id', record_id, 'url', record_url, 'date', ${isoTime(sql<Date>`record_date`)}) end`;

function isSound(hashes: Fillable<readonly string[]>): Query<boolean> {
  return sql`bodies.sha256 = ${anyHash(hashes)} and not lost`;
}

type OfHashes = Slots<{ hashes: readonly string[] }>;

const known = template(({ hashes }: OfHashes) =>
  LOCATED.select([CODED.as("coded"), RECORD.as("record")]).where(isSound(hashes)),
);
const holding = template(({ hashes }: OfHashes) => BODIES.where(isSound(hashes)).forKeyShare());

export async function knownBodies(session: Session, hashes: readonly string[]): Promise<Map<string, PackedBody>> {
  if (hashes.length === 0) return new Map();
  const rows = await session.rows(known({ hashes }));
  return new Map(rows.map((row) => [row.sha256, row]));
}

/** Those that still exist, held so that `prune` cannot take them before this transaction refers to them. */
export async function holdBodies(session: Session, hashes: readonly string[]): Promise<Set<string>> {
  if (hashes.length === 0) return new Set();
  return new Set((await session.rows(holding({ hashes }))).map(({ sha256 }) => sha256));
}

/** Notes which record holds each body, unless it has been stored anew meanwhile. */
export async function noteRecords(session: Session, bodies: readonly PackedBody[]): Promise<void> {
  const rows = bodies.flatMap(({ sha256, record }) => (record ? { sha256, ...record } : []));
  await session.rows(
    db
      .updateTable("bodies")
      .from(sentRows(rows, { sha256: bytea, id: uuid, url: text, date: timestamptz }))
      .set(({ ref }) => ({ recordId: ref("id"), recordUrl: ref("url"), recordDate: ref("date") }))
      .whereRef("bodies.sha256", "=", "given.sha256")
      .where("recordId", "is", null),
  );
}

export async function findBody(session: Session, sha256: string): Promise<StoredBody | undefined> {
  return (await session.rows(LOCATED.where("bodies.sha256", "=", sql<Buffer>`decode(${sha256}, 'hex')`)))[0];
}

export function streamBodies(ledger: Ledger): AsyncIterable<StoredBody[]> {
  return ledger.stream(LOCATED.orderBy("bodies.segment").orderBy("offset"));
}

async function setLost(session: Session, hashes: readonly string[], lost: boolean): Promise<void> {
  if (hashes.length > 0)
    await session.rows(db.updateTable("bodies").set({ lost }).where("sha256", "=", anyHash(hashes)));
}

/** Bodies that the store cannot give back are fetched and stored anew, not revalidated. */
export function markBodiesLost(session: Session, hashes: readonly string[]): Promise<void> {
  return setLost(session, hashes, true);
}

/** For bodies that the store has given back whole, as after a restore. */
export function markBodiesFound(session: Session, hashes: readonly string[]): Promise<void> {
  return setLost(session, hashes, false);
}

export async function countBodies(session: Session): Promise<number> {
  const [row] = await session.rows(db.selectFrom("bodies").select(({ fn }) => fn.countAll<number>().as("count")));
  return row?.count ?? 0;
}
