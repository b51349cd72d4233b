import type { PackedBody } from "../../backends/store/segment-writer.ts";
import type { ArchivedRequest } from "../../model/archived-request.ts";
import type { SelectedBy } from "../../model/fetch-steps.ts";
import type { StoredResponse } from "../../model/request.ts";
import { digest } from "../../util/digest.ts";
import { namesOf, omit, overwriting } from "../db/column-sets.ts";
import type { Transaction } from "../db/ledger.ts";
import { type SentRow, sentRows } from "../db/sent-rows.ts";
import { db, sql } from "../db/sql.ts";
import { type Slot, type Slots, template } from "../db/statement-template.ts";
import { text } from "../schema/columns.ts";
import { responseTables } from "../schema/responses.ts";
import { segmentId } from "./bodies.ts";
import { splitHeaders } from "./header-templates.ts";

export type KeptResponse = StoredResponse & { selectedBy?: SelectedBy | null; request?: ArchivedRequest };

/** `segment` is the one that has its WARC record, if any does. */
export type ResponseRow = KeptResponse & { key: string; run: number; segment: string | null };

const TEMPLATE = responseTables.response_templates;
const RESPONSE = omit(responseTables.stored_responses, "segment", "reusable");
const RESPONSE_ANEW = overwriting(omit(responseTables.stored_responses, "key", "run"));
const BODY = omit(responseTables.bodies, "segment", "lost");
const BODY_ANEW = overwriting(omit(responseTables.bodies, "sha256"));
const SENT_RESPONSE = { segment: text, ...RESPONSE };
const SENT_BODY = { segment: text, ...BODY };
const SEGMENT = segmentId(sql.ref("given.segment")).as("segment");

const asJson = (value: object | null | undefined): string | null => (value ? JSON.stringify(value) : null);

function splitResponses(responses: readonly ResponseRow[]) {
  const templates = new Map<string, { run: number; key: string } & Record<string, unknown>>();
  const rows = responses.map((response) => {
    const { template: headers, own: ownHeaders } = splitHeaders(response.headers);
    const [request, selectedBy] = [asJson(response.request), asJson(response.selectedBy)];
    const shared = `${response.run}\n${request}\n${selectedBy}\n${headers}`;
    const common = templates.get(shared) ?? { run: response.run, key: digest(shared), headers, request, selectedBy };
    templates.set(shared, common);
    const { key, run, segment, url, status, engine, fetchedAt, sha256 } = response;
    const attachments = asJson(response.attachments);
    return { key, run, segment, url, status, engine, fetchedAt, sha256, attachments, template: common.key, ownHeaders };
  });
  return { rows, templates: [...templates.values()] };
}

function bodyRow(body: PackedBody): SentRow<typeof SENT_BODY> {
  const { sha256, size, segment, offset, length, coded, record } = body;
  const [coding, codedSha256] = [coded?.coding, coded?.sha256];
  const [recordId, recordUrl, recordDate] = [record?.id, record?.url, record?.date];
  return { sha256, size, segment, offset, length, coding, codedSha256, recordId, recordUrl, recordDate };
}

function insertBodies(rows: Slot<SentRow<typeof SENT_BODY>[]>) {
  const sent = db.selectFrom(sentRows(rows, SENT_BODY));
  return db
    .insertInto("bodies")
    .columns([...namesOf(BODY), "segment"])
    .expression(sent.select([...namesOf(BODY), SEGMENT]).orderBy("sha256"))
    .onConflict((body) => body.column("sha256").doUpdateSet(BODY_ANEW).where("bodies.lost", "=", true));
}

const keepingShared = template(
  ({ templates, segments }: Slots<{ templates: SentRow<typeof TEMPLATE>[]; segments: string[] }>) =>
    db
      .with("template", () =>
        db
          .insertInto("response_templates")
          .columns(namesOf(TEMPLATE))
          .expression(db.selectFrom(sentRows(templates, TEMPLATE)).selectAll().orderBy("key"))
          .onConflict((known) => known.doNothing()),
      )
      .insertInto("segments")
      .columns(["name"])
      .expression(sql`select unnest(${segments}::text[])`)
      .onConflict((segment) => segment.column("name").doUpdateSet({ markedAt: null })),
);

const keepingResponses = template(
  ({ rows, bodies }: Slots<{ rows: SentRow<typeof SENT_RESPONSE>[]; bodies: SentRow<typeof SENT_BODY>[] }>) =>
    db
      .with("body", () => insertBodies(bodies))
      .insertInto("stored_responses")
      .columns([...namesOf(RESPONSE), "segment"])
      .expression(db.selectFrom(sentRows(rows, SENT_RESPONSE)).select([...namesOf(RESPONSE), SEGMENT]))
      .onConflict((response) => response.columns(["key", "run"]).doUpdateSet(RESPONSE_ANEW)),
);

/** Writes responses, and the places of the bodies that have just been `added` to the store. */
export function keepResponses(
  transaction: Transaction,
  responses: readonly ResponseRow[],
  added: readonly PackedBody[],
): void {
  const segments = new Set([...responses, ...added].flatMap(({ segment }) => segment ?? []));
  const { rows, templates } = splitResponses(responses);
  transaction.send(keepingShared({ templates, segments: [...segments] }));
  transaction.send(keepingResponses({ rows, bodies: added.map(bodyRow) }));
}
