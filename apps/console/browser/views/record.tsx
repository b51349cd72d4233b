import { NO_BODY } from "#built/libs/model/request.js";
import { PAGE_SIZE, useCall } from "../api/reading.ts";
import type { StoredRecord } from "../api/types.ts";
import { clip, utc } from "../format.ts";
import { to, useRoute } from "../route.ts";
import { DataFields, DataSummary, Difference } from "../widgets/data.tsx";
import { Facts, Heading, Loaded, Section } from "../widgets/layout.tsx";
import { Pager, Table } from "../widgets/table.tsx";
import { Badge, CrawledUrl, RunLink, Time } from "../widgets/text.tsx";

const TITLE_CHARACTERS = 100;

function Provenance({ provenance }: Pick<StoredRecord, "provenance">) {
  const { url, run, status, fetchedAt, sha256, engine, parserVersion, creelVersion, license, usage = {} } = provenance;
  const reserved = Object.entries(usage).flatMap(([use, isAllowed]) => (isAllowed === false ? use : []));
  return (
    <Section title="Provenance" aside={<a href={to.why(run, url)}>Trace</a>}>
      <Facts
        facts={[
          ["URL", <CrawledUrl url={url} />],
          ["Fetched", `${utc(fetchedAt)} UTC, status ${status}, engine ${engine}`],
          ["Response", sha256 === NO_BODY ? "No body" : <a href={to.body(sha256, provenance)}>Stored page</a>],
          ["SHA-256", <code>{sha256}</code>],
          ["Last seen by", <RunLink run={run} />],
          ["Parser version", <code>{parserVersion}</code>],
          ["Creel version", creelVersion],
          ["Licence", license && [license.name, license.attribution].filter(Boolean).join(", ")],
          ["Reserved uses", reserved.join(", ")],
        ]}
      />
    </Section>
  );
}

export function RecordDetail({ source }: { source: string }) {
  const { kind = "", id = "", latest, cursor } = useRoute().query;
  return (
    <>
      <Heading
        title={clip(id, TITLE_CHARACTERS)}
        trail={[
          [source, to.source(source)],
          ["Records", to.records(source)],
        ]}
        badge={<Badge tone="plain">{kind}</Badge>}
      />
      <Loaded reading={useCall("getRecord", { source, kind, id, latest, cursor, limit: PAGE_SIZE })}>
        {({ data, provenance, versions: { items, next } }) => (
          <>
            <div class="columns">
              <Section title="Data">
                <DataFields data={data} />
              </Section>
              <Provenance provenance={provenance} />
            </div>
            <Section title="History">
              <Table
                rows={items.map((version, index) => ({ ...version, older: items[index + 1]?.data }))}
                columns={[
                  ["First seen", ({ firstSeenAt }) => <Time at={firstSeenAt} />],
                  ["By", ({ firstRun }) => <RunLink run={firstRun} />],
                  [
                    "Version",
                    ({ data, older }) =>
                      !data ? (
                        <Badge tone="bad">removed</Badge>
                      ) : older ? (
                        <Difference before={older} after={data} />
                      ) : (
                        <DataSummary data={data} />
                      ),
                    "wide",
                  ],
                  [
                    "Release",
                    ({ released, change, rollback }) =>
                      released ? <Badge tone="good">released</Badge> : rollback ? "by a rollback" : !change && "never",
                  ],
                ]}
                empty="There are no older versions."
              />
              <Pager next={next} />
            </Section>
          </>
        )}
      </Loaded>
    </>
  );
}
