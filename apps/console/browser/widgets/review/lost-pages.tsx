import type { Output } from "#built/libs/client/api-client.js";
import { useCall } from "../../api/reading.ts";
import { clip, count, counted, size } from "../../format.ts";
import { to, useRoute } from "../../route.ts";
import { Disclosure, Loaded, Section } from "../layout.tsx";
import { type Column, PagedTable } from "../table.tsx";
import { CrawledUrl } from "../text.tsx";

const PAGES_SHOWN = 10;
const BODY_CHARACTERS = 20_000;

type LostPage = Output<"listLostPages">["items"][number];
type Stored = NonNullable<LostPage["before"]>;

function BodyText({ sha256, of: { url, fetchedAt } }: { sha256: string; of: Stored }) {
  return (
    <Loaded reading={useCall("getBodyText", { sha256, url, fetchedAt })}>
      {({ text, bytes }) => (
        <>
          <p class="faint">{size(bytes)}</p>
          <pre class="value">{clip(text, BODY_CHARACTERS)}</pre>
        </>
      )}
    </Loaded>
  );
}

function Body({ title, of }: { title: string; of: Stored | null }) {
  return (
    <div>
      <strong>{title}</strong>
      {of && `: HTTP ${of.status}. `}
      {of?.sha256 ? (
        <>
          <a href={to.body(of.sha256, of)}>Stored page</a>
          <BodyText sha256={of.sha256} of={of} />
        </>
      ) : (
        <p class="faint">No body was stored.</p>
      )}
    </div>
  );
}

const COLUMNS: Column<LostPage>[] = [
  [
    "Page",
    ({ url, reason, before, after }) => (
      <>
        <CrawledUrl url={url} />
        <p>{reason}</p>
        <Disclosure key={url} title="Compare the stored bodies">
          <div class="columns bodies">
            <Body title="Released" of={before} />
            <Body title="This run" of={after} />
          </div>
        </Disclosure>
      </>
    ),
    "wide",
  ],
  ["Cause", ({ cause }) => cause],
  ["Records", ({ records }) => count(records), "number"],
];

export function LostPages({ run }: { run: string }) {
  const reading = useCall("listLostPages", { run, cursor: useRoute().query.lost, limit: PAGES_SHOWN });
  const total = reading.value?.total;
  return (
    <Section title="Lost pages" aside={total ? counted(total, "page") : null}>
      <PagedTable
        name="lost"
        reading={reading}
        columns={COLUMNS}
        empty="No page that served the last release was lost."
      />
    </Section>
  );
}
