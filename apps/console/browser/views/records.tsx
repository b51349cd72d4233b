import type { ComponentChildren } from "preact";
import { Refusal } from "../api/client.ts";
import { CALM_MS, LIVE_MS, PAGE_SIZE, type Reading, useCall } from "../api/reading.ts";
import type { StoredRecord, StoredSource } from "../api/types.ts";
import { go, here, useRoute } from "../route.ts";
import { DataSummary } from "../widgets/data.tsx";
import { DownloadRecords } from "../widgets/download.tsx";
import { Field, Form } from "../widgets/form.tsx";
import { Empty, Tabs } from "../widgets/layout.tsx";
import { Progress } from "../widgets/progress.tsx";
import { idColumn } from "../widgets/record-column.tsx";
import { EarlierRelease, NoRelease, SourceScreen } from "../widgets/source-screen.tsx";
import { type Column, PagedTable } from "../widgets/table.tsx";
import { Time } from "../widgets/text.tsx";

interface RecordTableProps<Row> {
  source: string;
  reading: Reading<{ items: Row[]; next: string | null }>;
  content: Column<Row>;
  empty: ComponentChildren;
}

function RecordTable<Row extends StoredRecord>({ source, content, ...table }: RecordTableProps<Row>) {
  const { latest } = useRoute().query;
  return (
    <PagedTable
      {...table}
      columns={(items) => [
        idColumn(source, items, latest),
        ["Kind", ({ kind }) => kind],
        content,
        ["Fetched", ({ provenance }) => <Time at={provenance.fetchedAt} />, "number"],
      ]}
      keyOf={({ kind, id }) => `${kind} ${id}`}
    />
  );
}

function Listing({ stored: { name: source, latestRelease, latestRun } }: { stored: StoredSource }) {
  const { kind, latest, cursor } = useRoute().query;
  // Any open run stores records, and it need not be the latest.
  const reading = useCall(
    "listRecords",
    { source, kind, latest, cursor, limit: PAGE_SIZE },
    latest ? CALM_MS : undefined,
    latest ? latestRun?.endedAt : latestRelease?.release,
  );
  const none = `no ${cursor ? "further " : ""}records${kind ? ` of the kind “${kind}”` : ""}`;
  return (
    <RecordTable
      source={source}
      reading={reading}
      content={["Data", ({ data }) => <DataSummary data={data} />, "wide"]}
      empty={latest ? `Runs have stored ${none}.` : `The release has ${none}.`}
    />
  );
}

function Snippet({ text }: { text: string }) {
  return <bdi>{text.split("**").map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part))}</bdi>;
}

function Searching({ source }: { source: string }) {
  const { indexed = 0, records = 0 } = useCall("getSearchProgress", { source }, LIVE_MS).value ?? {};
  if (indexed === records) return <p class="loading">Searching…</p>;
  return (
    <p class="notice plain">
      The first search after a release indexes its records.{" "}
      <Progress shares={[["indexed", indexed, "busy"]]} total={records} />
    </p>
  );
}

function Matches({ stored: { name: source, latestRelease }, query }: { stored: StoredSource; query: string }) {
  const { kind, cursor } = useRoute().query;
  const asked = { source, query, kind, cursor, limit: PAGE_SIZE };
  const reading = useCall("search", asked, undefined, latestRelease?.release);
  // One that has run out of time is made again, and finds more indexed.
  if (!reading.value && !(reading.error instanceof Refusal)) return <Searching source={source} />;
  return (
    <RecordTable
      source={source}
      reading={reading}
      content={["Match", ({ snippet }) => <Snippet text={snippet} />, "wide"]}
      empty={`No released record${kind ? ` of the kind “${kind}”` : ""} matches.`}
    />
  );
}

function Browser({ stored }: { stored: StoredSource }) {
  const { name: source, kinds } = stored;
  const { kind, latest, query } = useRoute().query;
  const isKnownKind = kind === undefined || kinds.includes(kind);
  const hasAny = Boolean(latest ? stored.latestRun : stored.release);
  const which = [
    latest ? "all stored records" : "the released records",
    kind && `of the kind “${kind}”`,
    query && `that match “${query}”`,
  ];
  return (
    <>
      {!latest && <EarlierRelease stored={stored} />}
      <div class="toolbar filters">
        <Form class="toolbar" verb="Search" submit={(values) => go(here({ query: values.query, latest: undefined }))}>
          <Field
            key={query}
            name="query"
            label="Search released records"
            example='An id, words, "a phrase", -not'
            initial={query}
          />
        </Form>
        {(kinds.length > 1 || kind) && (
          <Tabs
            label="Kind"
            tabs={[undefined, ...kinds].map((each) => [each ?? "Every kind", here({ kind: each }), each === kind])}
          />
        )}
        <Tabs
          label="Which records"
          tabs={[
            ["Released", here({ latest: undefined }), !latest],
            ["All stored", here({ latest: "true", query: undefined }), Boolean(latest)],
          ]}
        />
        {hasAny && isKnownKind && (
          <DownloadRecords
            title={`Download ${which.filter(Boolean).join(" ")}`}
            which={{ source, kind, latest, query }}
          />
        )}
      </div>
      {!hasAny ? (
        <NoRelease stored={stored} />
      ) : !isKnownKind ? (
        <Empty>
          {source} has no kind “{kind}”.
        </Empty>
      ) : query ? (
        <Matches stored={stored} query={query} />
      ) : (
        <Listing stored={stored} />
      )}
    </>
  );
}

export function Records({ source }: { source: string }) {
  return (
    <SourceScreen source={source} tab="records">
      {(stored) => <Browser stored={stored} />}
    </SourceScreen>
  );
}
