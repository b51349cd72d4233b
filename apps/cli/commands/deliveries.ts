import { allOf, LONGEST_PAGE } from "../../../libs/control/api/paging.ts";
import type { DeliveryReport } from "../../../libs/ledger/runs/deliveries.ts";
import type { ExitStatus } from "../exit-status.ts";
import { printList, shortTime, type Table } from "../listing.ts";
import type { Session } from "../session.ts";
import type { JsonOption } from "./options.ts";

const TABLE: Table<DeliveryReport> = {
  headings: ["queued", "run", "type", "to", "state", "attempts", "error"],
  row: ({ queuedAt, run, type, to, state, attempts, error }) => [
    shortTime(queuedAt),
    run,
    type,
    to,
    state,
    String(attempts),
    error ?? "",
  ],
  whenEmpty: 'It has had none. A source names them in "webhook" and "onRelease"',
};

export async function deliveries(
  session: Session,
  argument: string,
  { limit, json }: JsonOption & { limit: number },
): Promise<ExitStatus> {
  const { source } = await session.runOf(await session.source(argument), undefined);
  const page = (cursor: string | undefined) =>
    session.call("listDeliveries", { source, cursor, limit: Math.min(limit, LONGEST_PAGE) });
  return printList(session, allOf(page, limit), TABLE, json);
}
