import type { Output } from "#built/libs/client/api-client.js";
import { CALM_MS, PAGE_SIZE, useCall } from "../api/reading.ts";
import { utc, valueText } from "../format.ts";
import { go, here, to, useRoute } from "../route.ts";
import { Field, Form } from "../widgets/form.tsx";
import { Heading } from "../widgets/layout.tsx";
import { type Column, PagedTable } from "../widgets/table.tsx";
import { Badge, None, type Tone } from "../widgets/text.tsx";

type Entry = Output<"listAudit">["items"][number];

const TONES: Record<Entry["outcome"], Tone> = { done: "good", failed: "bad", refused: "bad", unfinished: "warn" };
const SCREENS = new Map([
  ["run", to.run],
  ["backfill", to.backfill],
  ["domain", to.domain],
]);

function Subject({ of: { subject } }: { of: Entry }) {
  const [thing = "", id = ""] = subject?.split(" ") ?? [];
  const link = /^[\w.-]+$/.test(id) && SCREENS.get(thing)?.(id);
  return link ? <a href={link}>{subject}</a> : (subject ?? <None />);
}

function Details({ of: { details, note } }: { of: Entry }) {
  const given = Object.entries(details).map(([name, value]) => `${name}=${valueText(value)}`);
  return (
    <>
      <code>{given.filter((pair) => !pair.endsWith("={}")).join(" ")}</code>
      {note && <p>{note}</p>}
    </>
  );
}

const COLUMNS: Column<Entry>[] = [
  ["When (UTC)", ({ at }) => utc(at)],
  ["Who", ({ actor }) => <a href={here({ actor })}>{actor}</a>],
  ["Action", ({ action }) => action],
  ["Source", ({ source }) => (source ? <a href={here({ source })}>{source}</a> : <None />)],
  ["Subject", (entry) => <Subject of={entry} />],
  ["Outcome", ({ outcome }) => <Badge tone={TONES[outcome]}>{outcome}</Badge>],
  ["Details", (entry) => <Details of={entry} />, "wide"],
];

export function Audit() {
  const { cursor, source, actor, action, subject, within } = useRoute().query;
  const filter = { source, actor, action, subject, within };
  return (
    <>
      <Heading title="Audit" />
      <Form key={JSON.stringify(filter)} class="toolbar several" verb="Filter" submit={(values) => go(here(values))}>
        <Field name="source" label="Source" initial={source} />
        <Field name="actor" label="Who" example="token:shop-team" initial={actor} />
        <Field name="action" label="Action begins with" example="release" initial={action} />
        <Field name="subject" label="Subject" example="run 12" initial={subject} />
        <Field name="within" label="Within the last" example="7d" initial={within} />
      </Form>
      <PagedTable
        reading={useCall("listAudit", { ...filter, cursor, limit: PAGE_SIZE }, CALM_MS)}
        columns={COLUMNS}
        empty={Object.values(filter).some(Boolean) ? "No entry matches." : "Nothing has been changed yet."}
      />
    </>
  );
}
