import { LIVE_MS, PAGE_SIZE, useCall } from "../api/reading.ts";
import { here, to, useRoute } from "../route.ts";
import { Heading, Tabs } from "../widgets/layout.tsx";
import { RUN_COLUMNS } from "../widgets/run-columns.tsx";
import { PagedTable } from "../widgets/table.tsx";

export function Runs() {
  const { cursor, open } = useRoute().query;
  return (
    <>
      <Heading title="Runs" />
      <Tabs
        label="Which runs"
        tabs={[
          ["All", here({ open: undefined }), !open],
          ["Open", here({ open: "true" }), Boolean(open)],
        ]}
      />
      <PagedTable
        reading={useCall("listRuns", { open, cursor, limit: PAGE_SIZE }, LIVE_MS)}
        columns={[["Source", ({ source }) => <a href={to.source(source)}>{source}</a>], ...RUN_COLUMNS]}
        empty={`${open ? "No run is open" : "Nothing has run yet"}. Start a run from the overview.`}
      />
    </>
  );
}
