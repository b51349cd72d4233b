import { api } from "../api/client.ts";
import { CALM_MS, PAGE_SIZE, useCall } from "../api/reading.ts";
import type { Backfill } from "../api/types.ts";
import { pairs } from "../format.ts";
import { go, to, useRoute } from "../route.ts";
import { Action } from "../widgets/action.tsx";
import { BackfillProgress, rangeOf } from "../widgets/backfill-summary.tsx";
import { Choice, Field, readNumber, type Values } from "../widgets/form.tsx";
import { Heading } from "../widgets/layout.tsx";
import { readParams, SourceAndParamFields, SourceField } from "../widgets/param-fields.tsx";
import { type Column, PagedTable } from "../widgets/table.tsx";
import { StateBadge, Time } from "../widgets/text.tsx";

const COLUMNS: Column<Backfill>[] = [
  ["Backfill", ({ backfill }) => <a href={to.backfill(backfill)}>Backfill {backfill}</a>],
  ["Source", ({ source }) => <a href={to.source(source)}>{source}</a>],
  ["State", ({ state }) => <StateBadge state={state} />],
  ["Mode", ({ mode }) => mode],
  ["Range (UTC)", rangeOf],
  ["Params", ({ params }) => <code>{pairs(params)}</code>, "wide"],
  ["Windows", (backfill) => <BackfillProgress of={backfill} />],
  ["Start", ({ at }) => <Time at={at} />, "number"],
];

async function start(values: Values): Promise<void> {
  const { params, rest } = readParams(values);
  const { backfill } = await api("startBackfill", {
    source: "",
    ...rest,
    params,
    parallel: readNumber(rest, "parallel"),
  });
  go(to.backfill(backfill));
}

export function Backfills() {
  const { cursor } = useRoute().query;
  return (
    <>
      <Heading title="Backfills">
        <Action
          label="Reparse stored runs"
          call="startBackfill"
          ask="Reparse a source's stored runs"
          verb="Start"
          act={(values) => start({ ...values, reparse: "true" })}
        >
          <p>Today's code runs over the stored responses, and no request is sent.</p>
          <SourceField />
        </Action>
        <Action label="Start a backfill" ask="Start a backfill" verb="Start" primary call="startBackfill" act={start}>
          <SourceAndParamFields without={["from", "to"]} />
          <div class="pairs">
            <Field name="from" label="From (UTC)" example="2026-01-01" required />
            <Field name="to" label="Up to (UTC)" example="2026-02-01" required />
            <Field name="step" label="Window length" example="1d" required />
            <Field name="parallel" label="Windows at once" example="4" />
          </div>
          <Field name="at" label="Begin at (UTC; empty: now)" example="2026-02-01 03:00" />
          <Choice name="allowEmpty">A window may have no records</Choice>
        </Action>
      </Heading>
      <PagedTable
        reading={useCall("listBackfills", { cursor, limit: PAGE_SIZE }, CALM_MS)}
        columns={COLUMNS}
        empty='There are no backfills. One runs a source for each window of a date range, given as the params "from" and "to".'
      />
    </>
  );
}
