/** Exactly what Release would do. */
import type { Output } from "#built/libs/client/api-client.js";
import { CALM_MS, useCall } from "../../api/reading.ts";
import type { Report } from "../../api/types.ts";
import { count, counted } from "../../format.ts";
import { here, useRoute } from "../../route.ts";
import { changeColumns } from "../change-columns.tsx";
import { Section, Tabs } from "../layout.tsx";
import { effectOf } from "../run-actions.tsx";
import { PagedTable } from "../table.tsx";

const CHANGES_SHOWN = 20;

type Change = Output<"listPendingChanges">["items"][number];

export function ReleaseEffect({ report: { run, records, release } }: { report: Report }) {
  const totals = useCall("listPendingChanges", { run, limit: 1 }, CALM_MS).value?.totals;
  const kept = records.unconfirmed + records.unlinked;
  return (
    <p class="notice warn">
      Consumers do not see {release ? "what this run found since its release" : "this run"}.{" "}
      {totals
        ? `Release would ${effectOf(totals)}.`
        : `When it ended, Release stood to ${effectOf(records)}. Checking…`}
      {kept > 0 && ` It would keep ${counted(kept, "record")} that the run did not find.`}
    </p>
  );
}

export function PendingChanges({ report: { run, source } }: { report: Report }) {
  const { changes: cursor, change } = useRoute().query;
  // The API refuses a change that is none, and says so.
  const only = change as Change["change"] | undefined;
  const reading = useCall("listPendingChanges", { run, change: only, cursor, limit: CHANGES_SHOWN }, CALM_MS);
  const totals = reading.value?.totals;
  return (
    <Section title="What Release would do">
      <Tabs
        label="Which changes"
        tabs={([undefined, "added", "changed", "removed"] as const).map((type) => [
          type ? `${type}${totals ? ` ${count(totals[type])}` : ""}` : "all",
          here({ change: type, changes: undefined }),
          type === only,
        ])}
      />
      <PagedTable
        name="changes"
        reading={reading}
        columns={(items) => changeColumns(source, items, "true")}
        keyOf={({ kind, id }) => `${kind} ${id}`}
        empty={`No record would be ${only ?? "added, changed or removed"}.`}
      />
    </Section>
  );
}
