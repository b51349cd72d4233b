import { LIVE_MS, PAGE_SIZE, useCall } from "../api/reading.ts";
import { useRoute } from "../route.ts";
import { RUN_COLUMNS } from "../widgets/run-columns.tsx";
import { SourceScreen } from "../widgets/source-screen.tsx";
import { PagedTable } from "../widgets/table.tsx";

function RunList({ source }: { source: string }) {
  const { cursor } = useRoute().query;
  return (
    <PagedTable
      reading={useCall("listRuns", { source, cursor, limit: PAGE_SIZE }, LIVE_MS)}
      columns={RUN_COLUMNS}
      empty={`${source} has not run yet.`}
    />
  );
}

export function SourceRuns({ source }: { source: string }) {
  return (
    <SourceScreen source={source} tab="runs">
      {() => <RunList source={source} />}
    </SourceScreen>
  );
}
