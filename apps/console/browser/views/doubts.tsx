import { PAGE_SIZE, useCall } from "../api/reading.ts";
import type { Doubt, StoredSource } from "../api/types.ts";
import { count, pairs } from "../format.ts";
import { here, to, useRoute } from "../route.ts";
import { Tabs } from "../widgets/layout.tsx";
import { idColumn } from "../widgets/record-column.tsx";
import { EarlierRelease, NoRelease, SourceScreen } from "../widgets/source-screen.tsx";
import { PagedTable } from "../widgets/table.tsx";
import { Badge, CrawledUrl, None, Time } from "../widgets/text.tsx";

function Cause({ doubt: { reason, url, params } }: { doubt: Doubt }) {
  return (
    <>
      <p>{reason}</p>
      <CrawledUrl url={url} /> <code>{pairs(params ?? {})}</code>
    </>
  );
}

function DoubtList({ stored }: { stored: StoredSource }) {
  const { name: source, latestRelease } = stored;
  const { cursor, ...query } = useRoute().query;
  // The API refuses a verdict that is none, and says so.
  const verdict = query.verdict as Doubt["verdict"] | undefined;
  const totals = useCall("countDoubts", { source }, undefined, latestRelease?.release).value;
  const listed = useCall(
    "listDoubts",
    { source, verdict, cursor, limit: PAGE_SIZE },
    undefined,
    latestRelease?.release,
  );
  const labelled = (name: string, amount: number | undefined) =>
    amount === undefined ? name : `${name} ${count(amount)}`;
  return (
    <>
      <EarlierRelease stored={stored} />
      <p class="faint">
        Consumers still get these records, although the last released run did not find them. An unconfirmed record's
        page gave no usable answer. An unlinked record's page is still served, but nothing links to it. A run that finds
        one again ends the doubt.
      </p>
      <Tabs
        label="Which doubts"
        tabs={[
          [labelled("All", totals && totals.unconfirmed + totals.unlinked), here({ verdict: undefined }), !verdict],
          [labelled("Unconfirmed", totals?.unconfirmed), here({ verdict: "unconfirmed" }), verdict === "unconfirmed"],
          [labelled("Unlinked", totals?.unlinked), here({ verdict: "unlinked" }), verdict === "unlinked"],
        ]}
      />
      <PagedTable
        reading={listed}
        columns={(items) => [
          idColumn(source, items),
          ["Kind", ({ kind }) => kind],
          ["Kept as", (doubt) => <Badge tone="warn">{doubt.verdict}</Badge>],
          ["Why", (doubt) => <Cause doubt={doubt} />, "wide"],
          ["Since", ({ since }) => <Time at={since} />, "number"],
          ["Runs", ({ runs }) => runs, "number"],
          ["Path", ({ run, url }) => (run ? <a href={to.why(run, url)}>Trace</a> : <None />)],
        ]}
        empty={`No released record is ${verdict ?? "unconfirmed or unlinked"}.`}
      />
    </>
  );
}

export function Doubts({ source }: { source: string }) {
  return (
    <SourceScreen source={source} tab="doubts">
      {(stored) => (stored.release ? <DoubtList stored={stored} /> : <NoRelease stored={stored} />)}
    </SourceScreen>
  );
}
