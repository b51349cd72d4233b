import type { Output } from "#built/libs/client/api-client.js";
import { CHANGE_TYPES, type ChangeFilter } from "#built/libs/model/change.js";
import { api } from "../api/client.ts";
import { PAGE_SIZE, useCall, useReading } from "../api/reading.ts";
import type { StoredSource } from "../api/types.ts";
import { clip, count, counted, utc } from "../format.ts";
import { go, here, useRoute } from "../route.ts";
import { changeColumns } from "../widgets/change-columns.tsx";
import { DownloadChanges } from "../widgets/download.tsx";
import { Field, Form } from "../widgets/form.tsx";
import { Loaded, Tabs } from "../widgets/layout.tsx";
import { EarlierRelease, NoRelease, SourceScreen } from "../widgets/source-screen.tsx";
import { PagedTable } from "../widgets/table.tsx";
import { ReleasedBy } from "../widgets/text.tsx";

const NAME_CHARACTERS = 40;

type Totals = Output<"countChanges">;

function Menu({ name, label, among }: { name: "kind" | "field"; label: string; among: Totals["kinds"] }) {
  const chosen = useRoute().query[name];
  const offered =
    !chosen || among.some((each) => each.name === chosen) ? among : [{ name: chosen, count: 0 }, ...among];
  return (
    <label>
      {label}
      <select
        value={chosen ?? ""}
        onChange={({ currentTarget }) => go(here({ [name]: currentTarget.value || undefined }))}
      >
        <option value="">Any</option>
        {offered.map((each) => (
          <option key={each.name} value={each.name}>
            {`${clip(each.name, NAME_CHARACTERS)} (${count(each.count)})`}
          </option>
        ))}
      </select>
    </label>
  );
}

function Filters({ source, totals, filter }: { source: string; totals: Totals; filter: ChangeFilter }) {
  const { run, release, since, order } = useRoute().query;
  const { total, changes, kinds, fields, releases, lastRelease: last, feed } = totals;
  const which = since
    ? `${counted(releases, "release")} since run ${since}`
    : `${run || release ? `release ${last?.release}` : "the latest release"}, ${last?.rollback ? "a rollback to" : "of"} run ${last?.run} (${utc(last?.releasedAt ?? "")} UTC)`;
  const all = changes.added + changes.changed + changes.removed;
  return (
    <>
      <div class="toolbar filters">
        <Tabs
          label="Kind of change"
          tabs={[undefined, ...CHANGE_TYPES].map((change) => [
            `${change ? change.replace(/^./, (first) => first.toUpperCase()) : "All"} ${count(change ? changes[change] : all)}`,
            here({ change }),
            change === filter.change,
          ])}
        />
        {(kinds.length > 1 || filter.kind) && <Menu name="kind" label="Kind" among={kinds} />}
        {(fields.length > 0 || filter.field) && <Menu name="field" label="Changed field" among={fields} />}
        {releases > 1 && (
          <Tabs
            label="Order"
            tabs={[
              ["Newest first", here({ order: undefined }), order !== "oldest"],
              ["Oldest first", here({ order: "oldest" }), order === "oldest"],
            ]}
          />
        )}
      </div>
      <div class="heading">
        <p role="status">
          {counted(total, "change")} in {which}, by {releases > 1 && "release, "}kind and id
        </p>
        <div class="actions">
          {feed && total > 0 && (
            <DownloadChanges title={`Download ${counted(total, "change")}`} which={{ source, ...feed, ...filter }} />
          )}
        </div>
      </div>
    </>
  );
}

function ChangeList({ stored }: { stored: StoredSource }) {
  const { name: source, latestRelease } = stored;
  const { run, release, since, order, change, kind, field, cursor } = useRoute().query;
  // The API refuses a change that is none, and says so.
  const filter = { change: change as ChangeFilter["change"], kind, field };
  const span = { source, run, release, since };
  const edition = latestRelease?.release;
  // With the filter in its key, the controls would vanish, and lose the focus, whenever one is used.
  const totals = useReading(
    JSON.stringify(span),
    (unwanted) => api("countChanges", { ...span, ...filter }, unwanted),
    undefined,
    JSON.stringify([edition, filter]),
  );
  const asked = { ...span, ...filter, order: order === "oldest" ? order : "newest", cursor, limit: PAGE_SIZE } as const;
  const listed = useCall("listChanges", asked, undefined, edition);
  return (
    <>
      {!run && !release && <EarlierRelease stored={stored} />}
      <Form
        class="toolbar"
        verb="Show"
        submit={(values) => go(here({ since: values.since, run: undefined, release: undefined }))}
      >
        <Field key={since} name="since" label="Since run" example="The number of a released run" initial={since} />
      </Form>
      {!listed.error && (
        <Loaded reading={totals}>{(value) => <Filters {...{ source, filter }} totals={value} />}</Loaded>
      )}
      <PagedTable
        reading={listed}
        columns={(items) => [
          ...changeColumns(source, items),
          ["By", (item) => <ReleasedBy run={item.run} rollback={item.rollback} />],
        ]}
        keyOf={(item) => `${item.release} ${item.kind} ${item.id}`}
        empty={(change ?? kind ?? field) ? "No change fits this filter." : "No record was added, changed or removed."}
      />
    </>
  );
}

export function Changes({ source }: { source: string }) {
  return (
    <SourceScreen source={source} tab="changes">
      {(stored) => (stored.release ? <ChangeList stored={stored} /> : <NoRelease stored={stored} />)}
    </SourceScreen>
  );
}
